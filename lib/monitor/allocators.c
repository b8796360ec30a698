#include "lib/monitor/allocators.h"

#include <stdlib.h>
#include <sys/mman.h>

enum { LEAST_MAPPED_BYTES = 32 << 10 };

static void *resize_uncapped(void *context, void *block, size_t old_size,
                             size_t new_size) {
  hcen_monitor *monitor = context;
  if (monitor && monitor->arena) {
    return hcen_arena_resize(monitor->arena, block, old_size, new_size);
  }
  if (monitor && monitor->host.allocator.resize) {
    const hcen_allocator *hosts = &monitor->host.allocator;
    return hosts->resize(hosts->context, block, old_size, new_size);
  }
  if (new_size) return realloc(block, new_size);
  free(block);
  return NULL;
}

hcen_allocator hcen_uncapped_allocator(hcen_monitor *monitor) {
  return (hcen_allocator){resize_uncapped, monitor};
}

/* A trace only takes blocks and gives them back. */
static void *resize_passing(void *context, void *block, size_t old_size,
                            size_t new_size) {
  const hcen_monitor *monitor = context;
  if (monitor->arena || monitor->host.allocator.resize ||
      (block ? old_size : new_size) < LEAST_MAPPED_BYTES) {
    return resize_uncapped(context, block, old_size, new_size);
  }
  if (block) {
    munmap(block, old_size);
    return NULL;
  }
  block = mmap(NULL, new_size, PROT_READ | PROT_WRITE,
               MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
  return block == MAP_FAILED ? NULL : block;
}

hcen_allocator hcen_passing_allocator(hcen_monitor *monitor) {
  return (hcen_allocator){resize_passing, monitor};
}

static void *resize_for_adapter(void *context, void *block, size_t old_size,
                                size_t new_size) {
  hcen_monitor *monitor = context;
  hcen_budget *budget = &monitor->recorder->naming_budget;
  if (!block) old_size = 0;
  if (!block && !new_size) return NULL;
  size_t growth = new_size > old_size ? new_size - old_size : 0;
  if (growth && !hcen_budget_charge(budget, growth)) return NULL;
  void *resized = resize_uncapped(monitor, block, old_size, new_size);
  bool failed = new_size && !resized;
  hcen_budget_refund(budget, failed ? growth : old_size + growth - new_size);
  return resized;
}

hcen_allocator hcen_monitor_allocator(hcen_monitor *monitor) {
  return (hcen_allocator){monitor ? resize_for_adapter : resize_uncapped,
                          monitor};
}

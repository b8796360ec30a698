#include "lib/monitor/allocators.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

/* A larger block gets pages of its own. Freed, it would stay in malloc's arena,
 * and raise the size above which malloc returns the host's own blocks. */
enum { LEAST_MAPPED_BLOCK = 32 << 10 };

static size_t mapped_size(size_t size) {
  return size >= LEAST_MAPPED_BLOCK ? size : 0;
}

static void *resize_by_default(void *block, size_t old_size, size_t new_size) {
  if (mapped_size(old_size) && mapped_size(new_size)) {
    void *moved = mremap(block, old_size, new_size, MREMAP_MAYMOVE);
    return moved == MAP_FAILED ? NULL : moved;
  }
  void *resized = NULL;
  if (new_size) {
    resized =
        mapped_size(new_size) ? hcen_map_pages(new_size) : malloc(new_size);
    if (!resized) return NULL;
    if (block) memcpy(resized, block, (size_t)hcen_least(old_size, new_size));
  }
  if (mapped_size(old_size)) {
    munmap(block, old_size);
  } else {
    free(block);
  }
  return resized;
}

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
  if (!block) old_size = 0;
  void *resized = resize_by_default(block, old_size, new_size);
  if (monitor && (resized || !new_size)) {
    size_t growth = new_size - old_size;
    atomic_fetch_add(&monitor->own_bytes, growth);
    atomic_fetch_add(&monitor->own_malloc_bytes,
                     growth - (mapped_size(new_size) - mapped_size(old_size)));
  }
  return resized;
}

hcen_allocator hcen_uncapped_allocator(hcen_monitor *monitor) {
  return (hcen_allocator){resize_uncapped, monitor};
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

#include "adapters/scheme/guile/heap/sizes.h"

#include <gc/gc.h>
#include <sys/mman.h>
#include <time.h>

#include "adapters/scheme/guile/heap/census.h"
#include "adapters/scheme/guile/redirect.h"
#include "adapters/scheme/guile/sampling/survivors.h"
#include "adapters/scheme/guile/threads/threads.h"

/* ---- Collections ---- */

static GC_on_collection_event_proc earlier_listener;
static _Atomic uint64_t collection_ns;

static uint64_t cpu_ns(void) {
  struct timespec now = {0};
  clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
  return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

static void on_collection_event(GC_EventType event) {
  static uint64_t start_ns;
  if (event == GC_EVENT_START) start_ns = cpu_ns();
  /* Only by the end has it marked what guardians and finalizers bring back. */
  if (event == GC_EVENT_RECLAIM_END) hcen_guile_sweep_survivors();
  if (event == GC_EVENT_END) collection_ns = cpu_ns() - start_ns;
  if (earlier_listener) earlier_listener(event);
}

uint64_t hcen_guile_collection_ns(void) { return collection_ns; }

/* ---- Mappings ----
 *
 * The collector does not say where its heap and its tables lie, and touches a
 * page only when it first uses it. Its lock guards these. */

enum { MOST_RANGES = 1024 };

static struct {
  uintptr_t hidden_start; /* Negated, or it would keep a block alive. */
  size_t length;
} ranges[MOST_RANGES];
static size_t range_count;

static struct { uint64_t free_bytes, allocated_bytes; } at_start;

static void add_range(uintptr_t start, size_t length) {
  for (size_t i = 0; i < range_count; i++) {
    uintptr_t known = ~ranges[i].hidden_start;
    if (start + length != known && known + ranges[i].length != start) continue;
    if (start < known) ranges[i].hidden_start = ~start;
    ranges[i].length += length;
    return;
  }
  if (range_count == MOST_RANGES) return;
  ranges[range_count].hidden_start = ~start;
  ranges[range_count++].length = length;
}

static void *watched_mmap(void *wanted, size_t length, int protection,
                          int flags, int descriptor, off_t offset) {
  void *start = mmap(wanted, length, protection, flags, descriptor, offset);
  if (start != MAP_FAILED && !(flags & MAP_FIXED))
    add_range((uintptr_t)start, length);
  return start;
}

void hcen_guile_sizes_start(void) {
  at_start.free_bytes = GC_get_free_bytes();
  at_start.allocated_bytes = GC_get_total_bytes();
  hcen_guile_redirect_import(HCEN_IN_COLLECTOR, "mmap",
                             (hcen_guile_code)watched_mmap);
  earlier_listener = GC_get_on_collection_event();
  GC_set_on_collection_event(on_collection_event);
}

/* ---- Measuring ---- */

uint64_t hcen_guile_used_bytes(void) {
  size_t free_bytes = GC_get_free_bytes(), heap_bytes = GC_get_heap_size();
  return heap_bytes > free_bytes ? heap_bytes - free_bytes : 0;
}

static uint64_t less(uint64_t whole, uint64_t part) {
  return whole > part ? whole - part : 0;
}

/* What was mapped before we came is resident, but for what has yet to be used.
 */
static void *measure_with_lock(void *context) {
  hcen_heap_sizes *sizes = context;
  uint64_t mapped = GC_get_obtained_from_os_bytes(), unwatched = mapped;
  for (size_t i = 0; i < range_count; i++) {
    sizes->resident_bytes += hcen_resident_bytes(
        (const void *)~ranges[i].hidden_start, ranges[i].length);
    unwatched = less(unwatched, ranges[i].length);
  }
  uint64_t allocated = GC_get_total_bytes();
  uint64_t unused =
      less(at_start.free_bytes, allocated - at_start.allocated_bytes);
  sizes->resident_bytes += less(unwatched, unused);
  sizes->heap_bytes = less(mapped, GC_get_unmapped_bytes());
  if (sizes->resident_bytes > sizes->heap_bytes)
    sizes->resident_bytes = sizes->heap_bytes;
  sizes->used_bytes = hcen_guile_used_bytes();
  sizes->allocated_bytes = less(allocated, hcen_guile_allocated_by_compiler());

  for (hcen_guile_thread *each = hcen_guile_threads(); each;
       each = each->next) {
    const scm_thread *thread = each->interrupt.thread;
    if (!thread->exited)
      sizes->stack_bytes += hcen_resident_bytes(
          thread->vm.stack_bottom, thread->vm.stack_size * sizeof(SCM));
  }
  return NULL;
}

void hcen_guile_measure(void *context, hcen_heap_sizes *sizes) {
  (void)context;
  sizes->live_bytes = hcen_guile_live_bytes();
  GC_call_with_alloc_lock(measure_with_lock, sizes);
}

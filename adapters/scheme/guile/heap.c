#include "adapters/scheme/guile/heap.h"

#include <gc/gc.h>
#include <gc/gc_mark.h>
#include <stdlib.h>

#include "adapters/scheme/guile/objects.h"
#include "adapters/scheme/guile/recording.h"

enum { DEFAULT_INTERVAL_NS = 100000000, DEFAULT_BUDGET_PPM = 100000 };

typedef struct heap_walk {
  hcen_census *census;
  /* Neighbours are mostly alike, and checking a struct's header is slow. */
  scm_t_bits last_header;
  size_t last_bytes;
  uint64_t last_identity;
  bool last_was_vtable;

  SCM *vtables;
  size_t vtable_count;
  size_t vtable_capacity;
  bool failed;
} heap_walk;

static uint64_t next_census_ns;
static hcen_series *gc_series;

static void remember_vtable(heap_walk *walk, void *vtable) {
  if (walk->vtable_count == walk->vtable_capacity) {
    size_t capacity = 2 * walk->vtable_capacity + 256;
    SCM *grown = realloc(walk->vtables, capacity * sizeof *grown);
    walk->failed |= !grown;
    if (!grown) return;
    walk->vtables = grown;
    walk->vtable_capacity = capacity;
  }
  walk->vtables[walk->vtable_count++] = SCM_PACK_POINTER(vtable);
}

static void count_block(void *start, size_t bytes, void *context) {
  heap_walk *walk = context;
  const scm_t_bits *block = start;
  bool is_like_last =
      block[0] == walk->last_header && bytes == walk->last_bytes;
  if ((block[0] & 7) != scm_tc3_struct) {
    hcen_add(walk->census, hcen_guile_identify(block, bytes), bytes);
    return;
  }
  if (!is_like_last || walk->last_was_vtable) {
    walk->last_header = block[0];
    walk->last_bytes = bytes;
    walk->last_identity = hcen_guile_identify(block, bytes);
    walk->last_was_vtable = hcen_guile_is_vtable(block);
    if (walk->last_was_vtable) remember_vtable(walk, start);
  }
  hcen_add(walk->census, walk->last_identity, bytes);
}

static void *count_marked_blocks(void *walk) {
  GC_enumerate_reachable_objects_inner(count_block, walk);
  return NULL;
}

/* Returns the heap's vtables, or #f on failure. Describing a closure can start
 * a collection, which they must outlive to be described in turn. */
static SCM walk_heap(hcen_census *census) {
  heap_walk walk = {.census = census};
  GC_disable();
  GC_call_with_alloc_lock(count_marked_blocks, &walk);
  SCM vtables = scm_c_make_vector(walk.vtable_count, SCM_BOOL_F);
  for (size_t i = 0; i < walk.vtable_count; i++)
    SCM_SIMPLE_VECTOR_SET(vtables, i, walk.vtables[i]);
  GC_enable();
  free(walk.vtables);
  return walk.failed ? SCM_BOOL_F : vtables;
}

static void record_collector_figures(uint64_t live_bytes) {
  static const hcen_value_column columns[] = {
      {"live_bytes", "bytes", HCEN_LEVEL},
      {"heap_bytes", "bytes", HCEN_LEVEL},
      {"allocated_bytes", "bytes", HCEN_CUMULATIVE}};
  hcen_series_config config = {
      .size = sizeof config, .name = "gc", .values = columns, .value_count = 3};
  if (!gc_series) gc_series = hcen_declare_series(hcen_guile.recorder, &config);
  hcen_gauge(gc_series, (const uint64_t[]){live_bytes, GC_get_heap_size(),
                                           GC_get_total_bytes()});
}

static void schedule_next_census(uint64_t cost_ns) {
  const hcen_options *options = &hcen_guile.options;
  uint64_t interval =
      options->interval_ns ? options->interval_ns : DEFAULT_INTERVAL_NS;
  uint64_t budget =
      options->budget_ppm ? options->budget_ppm : DEFAULT_BUDGET_PPM;
  uint64_t rest = budget < 1000000 ? cost_ns * 1000000 / budget - cost_ns : 0;
  next_census_ns =
      hcen_now(hcen_guile.recorder) + (rest > interval ? rest : interval);
}

bool hcen_guile_census_is_due(void) {
  return hcen_guile.recorder && hcen_now(hcen_guile.recorder) >= next_census_ns;
}

bool hcen_guile_take_census(void) {
  hcen_recorder *recorder = hcen_guile.recorder;
  uint64_t start_ns = hcen_now(recorder);
  hcen_census *census = hcen_begin_heap(recorder);
  if (!census) return false;
  SCM vtables = walk_heap(census);
  if (scm_is_false(vtables)) {
    hcen_cancel(census);
    return false;
  }
  uint64_t live_bytes = hcen_total(census);
  hcen_set_flags(census, HCEN_FRAME_ESTIMATED);
  hcen_end(census);
  uint64_t cost_ns = hcen_now(recorder) - start_ns;

  record_collector_figures(live_bytes);
  bool written = hcen_flush(recorder) == HCEN_OK;
  /* Emptied, so that a stale pointer to it retains no type. */
  scm_vector_fill_x(vtables, SCM_BOOL_F);
  schedule_next_census(cost_ns);
  return written;
}

#include "adapters/scheme/guile/heap/census.h"

#include "adapters/scheme/guile/code/vocabulary.h"
#include "adapters/scheme/guile/heap/compiler.h"
#include "adapters/scheme/guile/heap/holders.h"
#include "adapters/scheme/guile/heap/objects.h"
#include "adapters/scheme/guile/sampling/survivors.h"

static GC_word known_collections;
static uint64_t live_bytes;
static uint64_t refused_since_ns; /* Zero once there has been a collection. */

uint64_t hcen_guile_live_bytes(void) { return live_bytes; }

/* ---- Collecting ---- */

bool hcen_guile_has_collected(void) {
  GC_word before = known_collections;
  known_collections = GC_get_gc_no();
  if (known_collections != before) refused_since_ns = 0;
  return known_collections != before;
}

/* Programs disable the collector for a moment, and that hides nothing. */
static void note_refusal(uint64_t lasted_ns) {
  enum { MOMENT_NS = 1000000000 };
  static const char why[] =
      "The program had disabled Guile's collector, and a census needs a "
      "collection. Enable it, or go by the resident size.";
  if (lasted_ns > MOMENT_NS || !hcen_guile.is_on) {
    hcen_monitor_missed(hcen_guile.monitor, "heap.gc-disable", why);
  } else {
    hcen_monitor_skipped(hcen_guile.monitor, "gc-disable", why);
  }
}

bool hcen_guile_collect(void *context) {
  (void)context;
  hcen_guile_has_collected();
  GC_gcollect();
  if (hcen_guile_has_collected()) return true;
  uint64_t now = hcen_now(hcen_guile.recorder);
  if (!refused_since_ns) refused_since_ns = now;
  note_refusal(now - refused_since_ns);
  return false;
}

/* ---- Counting ---- */

typedef struct heap_walk {
  const hcen_frames *frames;
  const hcen_guile_modules *modules;
  const hcen_guile_stacks *stacks;
  hcen_guile_stale stale;
  uint64_t compilers_bytes;
} heap_walk;

static void count_block(void *start, size_t bytes, void *context) {
  heap_walk *walk = context;
  if (hcen_guile_is_compilers(start)) {
    walk->compilers_bytes += bytes;
    return;
  }
  hcen_guile_block block = hcen_guile_block_at(start);
  if (hcen_guile_is_unused(&block) ||
      hcen_guile_is_stale(&walk->stale, start) ||
      hcen_guile_is_of_stacks(walk->stacks, &block))
    return;
  hcen_add(walk->frames->heap, hcen_guile_identify(&block).identity, bytes);
}

static void *count_with_lock(void *context) {
  heap_walk *walk = context;
  hcen_guile_find_stale(&walk->stale, walk->modules, walk->stacks);
  GC_enumerate_reachable_objects_inner(count_block, walk);
  if (!walk->frames->holders)
    hcen_survivors_record(hcen_guile_survivors(), walk->frames->heap);
  return NULL;
}

static void record_compiler(const hcen_frames *frames, uint64_t bytes) {
  static const hcen_value_column columns[] = {
      {"live_bytes", "bytes", HCEN_LEVEL},
      {"allocated_bytes", "bytes", HCEN_CUMULATIVE}};
  static hcen_series *series;
  if (!bytes) return;
  hcen_series_config config = {.size = sizeof config,
                               .name = "compiler",
                               .values = columns,
                               .value_count = 2};
  if (!series) series = hcen_declare_series(hcen_guile.recorder, &config);
  hcen_add_row(hcen_frames_begin(frames, series), NULL,
               (const uint64_t[]){bytes, hcen_guile_allocated_by_compiler()});
}

static void count_thread(const hcen_frames *frames, hcen_census *threads,
                         const hcen_guile_stack *stack) {
  uint64_t bytes = stack->dynamic_bytes;
  hcen_guile_vote vote = {0};
  for (hcen_guile_call call = {0}; hcen_guile_next_call(stack, &call);) {
    hcen_add(frames->heap, call.identity, call.bytes);
    hcen_guile_cast_vote(&vote, &call);
    bytes += call.bytes;
  }
  if (!vote.identity) return;
  hcen_add_row(frames->heap, &vote.identity,
               (const uint64_t[]){stack->dynamic_bytes, 0});
  hcen_add_row(threads, (const uint64_t[]){hcen_guile_thread_link(stack)},
               (const uint64_t[]){1, bytes});
}

static void count_threads(const hcen_frames *frames,
                          const hcen_guile_stacks *stacks) {
  static const hcen_value_column columns[] = {{"threads", "count", HCEN_LEVEL},
                                              {"bytes", "bytes", HCEN_LEVEL}};
  static hcen_series *series;
  hcen_series_config config = {
      .size = sizeof config,
      .name = "threads",
      .keys = &(hcen_key_column){"thread", frames->domain},
      .key_count = 1,
      .values = columns,
      .value_count = 2};
  if (!series) series = hcen_declare_series(hcen_guile.recorder, &config);
  hcen_census *threads = hcen_frames_begin(frames, series);
  for (size_t i = 0; i < stacks->count; i++)
    count_thread(frames, threads, &stacks->items[i]);
}

bool hcen_guile_count(void *context, const hcen_frames *frames) {
  (void)context;
  GC_disable();
  hcen_guile_find_threads();
  hcen_guile_find_images();
  hcen_guile_learn_vocabulary();
  hcen_guile_modules modules;
  hcen_guile_read_modules(&modules);
  hcen_guile_find_compiler(&modules);
  hcen_guile_types_begin(&modules);
  hcen_guile_stacks stacks;
  hcen_guile_capture_stacks(&stacks);

  heap_walk walk = {.frames = frames, .modules = &modules, .stacks = &stacks};
  GC_call_with_alloc_lock(count_with_lock, &walk);
  live_bytes = hcen_total(frames->heap);
  count_threads(frames, &stacks);
  hcen_set_flags(
      frames->heap,
      HCEN_FRAME_ESTIMATED | (stacks.incomplete ? HCEN_FRAME_INCOMPLETE : 0));
  record_compiler(frames, walk.compilers_bytes);
  if (frames->holders)
    hcen_guile_trace(frames->holders, &modules, &stacks, &walk.stale);

  hcen_guile_stale_free(&walk.stale);
  hcen_guile_stacks_free(&stacks);
  hcen_guile_modules_free(&modules);
  GC_enable();
  return true;
}

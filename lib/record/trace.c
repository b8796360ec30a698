/* The trace from the roots that attributes each object to a chain of holders.
 */
#include "lib/base/memory.h"
#include "lib/count/chains.h"
#include "lib/count/marks.h"
#include "lib/record/census.h"

enum {
  DEFAULT_CHAIN_LIMIT = 6,
  /* Objects wait this many turns between prefetch and visit. It also lets a
   * list's elements be visited as the list is, so that they do not pile up. */
  TRACE_WINDOW = 16,
  RECENT_TALLIES = 2048
};

/* The words of an entry in `tallies`. */
enum {
  TALLY_CHAIN,
  TALLY_IDENTITY,
  TALLY_BYTES,
  TALLY_OBJECTS,
  TALLY_CHILD_CHAIN,
  TALLY_WORDS
};

typedef struct trace_task {
  const void *object;
  /* The position above the chain. As two fields they would be stored apart and
   * loaded together, which stalls. */
  uint64_t state;
} trace_task;

struct hcen_trace {
  hcen_trace_config config;
  hcen_census *census;
  /* Apart, so that many chains cannot keep us from reaching every object. */
  hcen_budget reach_budget;
  hcen_budget detail_budget;

  trace_task *tasks; /* A stack. */
  size_t task_count, task_capacity;
  trace_task window[TRACE_WINDOW];
  const trace_task *current;
  hcen_chain child_chain;
  bool incomplete;

  hcen_chains chains;
  hcen_map tallies;
  /* By a cheap hash, the number of the tally that was last found there. */
  uint32_t recent_tallies[RECENT_TALLIES];
  hcen_map holder_answers;
  uint64_t overflow[2];
  hcen_marks marks;
};

static bool trace_fits_series(const hcen_trace_config *config,
                              const hcen_series *series) {
  return config->visit && config->domain && series->has_default_values &&
         series->key_count == 2 && series->key_domains[0] == config->domain &&
         !series->key_domains[1];
}

hcen_trace *hcen_trace_begin(hcen_census *census,
                             const hcen_trace_config *host_config) {
  if (!census) return NULL;
  hcen_recorder *recorder = census->series->recorder;
  hcen_trace_config config;
  hcen_copy_sized(&config, sizeof config, host_config);
  if (census->trace) {
    census->misuse = "it had two traces at once";
    return NULL;
  }
  if (!trace_fits_series(&config, census->series)) {
    census->misuse =
        "a trace needs `size`, `visit`, and keys of its domain and of paths";
    return NULL;
  }
  const hcen_allocator *allocator = &recorder->config.allocator;
  hcen_trace *trace = hcen_allocate(allocator, sizeof *trace);
  if (!trace) {
    hcen_recorder_starve(recorder);
    return NULL;
  }
  trace->config = config;
  trace->census = census;
  census->trace = trace;
  trace->current = trace->window;
  size_t half = config.memory_limit - config.memory_limit / 2;
  hcen_budget_init(&trace->reach_budget, allocator, half);
  hcen_budget_init(&trace->detail_budget, allocator, half);
  trace->chains = hcen_chains_make(
      &trace->detail_budget,
      config.chain_limit ? config.chain_limit : DEFAULT_CHAIN_LIMIT);
  trace->tallies = hcen_map_make(&trace->detail_budget, 2, 3);
  trace->holder_answers = hcen_map_make(&trace->detail_budget, 1, 1);
  hcen_marks_init(&trace->marks, &trace->reach_budget,
                  config.granule ? config.granule : HCEN_DEFAULT_GRANULE);
  return trace;
}

static HCEN_NOINLINE bool trace_make_room(hcen_trace *trace) {
  trace_task *tasks = hcen_budget_double(&trace->reach_budget, trace->tasks,
                                         &trace->task_capacity, sizeof *tasks);
  if (tasks) trace->tasks = tasks;
  if (!tasks) trace->incomplete = true;
  return tasks != NULL;
}

static HCEN_ALWAYS_INLINE void trace_push(hcen_trace *trace, const void *object,
                                          hcen_chain chain, uint32_t position) {
  if (HCEN_LIKELY(trace->task_count < trace->task_capacity) ||
      trace_make_room(trace)) {
    trace->tasks[trace->task_count++] =
        (trace_task){object, (uint64_t)position << 32 | chain};
  }
}

static HCEN_ALWAYS_INLINE bool trace_claim(hcen_trace *trace,
                                           const void *object) {
  if (!object) return false;
  hcen_mark_result result = hcen_marks_set(&trace->marks, object);
  if (HCEN_UNLIKELY(result == HCEN_MARK_NO_ROOM)) trace->incomplete = true;
  return result == HCEN_MARK_NEW;
}

void hcen_trace_root(hcen_trace *trace, uint64_t root, const void *object) {
  if (!trace || !trace_claim(trace, object)) return;
  trace_push(trace, object, hcen_chains_extend(&trace->chains, 0, root), 0);
}

void hcen_trace_children(hcen_trace *trace, const void *const *children,
                         size_t count) {
  if (!trace) return;
  for (size_t i = 0; i < count; i++) {
    if (trace_claim(trace, children[i])) {
      trace_push(trace, children[i], trace->child_chain, 0);
    }
  }
}

void hcen_trace_resume(hcen_trace *trace, uint32_t position) {
  if (!trace) return;
  trace_push(trace, trace->current->object, (hcen_chain)trace->current->state,
             position);
}

static bool trace_is_holder(hcen_trace *trace, uint64_t identity) {
  enum { NOT_ASKED, NO, YES };
  const hcen_trace_config *config = &trace->config;
  if (!config->is_holder) return true;
  uint64_t *entry = hcen_map_intern(&trace->holder_answers, &identity);
  if (!entry) {
    trace->chains.overflowed = true;
    return false;
  }
  if (entry[1] == NOT_ASKED) {
    entry[1] = config->is_holder(config->context, identity) ? YES : NO;
  }
  return entry[1] == YES;
}

static HCEN_NOINLINE void trace_count_first(hcen_trace *trace,
                                            uint64_t identity, uint64_t bytes,
                                            uint64_t objects) {
  hcen_chain chain = (hcen_chain)trace->current->state;
  trace->child_chain = chain;
  uint64_t *tally =
      hcen_map_intern(&trace->tallies, (uint64_t[]){chain, identity});
  if (!tally) {
    trace->overflow[0] += bytes;
    trace->overflow[1] += objects;
    return;
  }
  if (trace_is_holder(trace, identity)) {
    trace->child_chain = hcen_chains_extend(&trace->chains, chain, identity);
  }
  tally[TALLY_BYTES] = bytes;
  tally[TALLY_OBJECTS] = objects;
  tally[TALLY_CHILD_CHAIN] = trace->child_chain;
}

static HCEN_ALWAYS_INLINE void trace_add_to(hcen_trace *trace, uint64_t *tally,
                                            uint64_t bytes, uint64_t objects) {
  tally[TALLY_BYTES] += bytes;
  tally[TALLY_OBJECTS] += objects;
  trace->child_chain = (hcen_chain)tally[TALLY_CHILD_CHAIN];
}

static HCEN_NOINLINE void trace_count_by_map(hcen_trace *trace,
                                             uint64_t identity, uint64_t bytes,
                                             uint64_t objects,
                                             uint32_t *recent) {
  uint64_t key[] = {(hcen_chain)trace->current->state, identity};
  uint64_t *tally = hcen_map_find(&trace->tallies, key, 2);
  if (!tally) {
    trace_count_first(trace, identity, bytes, objects);
    return;
  }
  *recent = (uint32_t)((size_t)(tally - trace->tallies.entries) / TALLY_WORDS);
  trace_add_to(trace, tally, bytes, objects);
}

void hcen_trace_count(hcen_trace *trace, uint64_t identity, uint64_t bytes,
                      uint64_t objects) {
  if (!trace) return;
  uint64_t chain = (hcen_chain)trace->current->state;
  uint64_t hash = (identity + chain) * HCEN_GOLDEN_MULTIPLIER;
  uint32_t *recent =
      &trace->recent_tallies[hash / (UINT64_MAX / RECENT_TALLIES + 1)];
  if (HCEN_LIKELY(trace->tallies.count > 0)) {
    uint64_t *tally = trace->tallies.entries + (size_t)*recent * TALLY_WORDS;
    if (HCEN_LIKELY(tally[TALLY_CHAIN] == chain &&
                    tally[TALLY_IDENTITY] == identity)) {
      trace_add_to(trace, tally, bytes, objects);
      return;
    }
  }
  trace_count_by_map(trace, identity, bytes, objects, recent);
}

void hcen_trace_run(hcen_trace *trace) {
  if (!trace) return;
  trace_task *window = trace->window;
  size_t entered = 0;
  for (size_t left = 0;; left++) {
    while (entered - left < TRACE_WINDOW && trace->task_count > 0) {
      const trace_task *task = &trace->tasks[--trace->task_count];
      HCEN_PREFETCH(task->object);
      /* A small object often ends in the next cache line. */
      HCEN_PREFETCH((const void *)((uintptr_t)task->object + 31));
      trace_task *place = &window[entered++ % TRACE_WINDOW];
      place->object = task->object;
      place->state = task->state;
    }
    if (left == entered) return;
    const trace_task *task = trace->current = &window[left % TRACE_WINDOW];
    trace->child_chain = (hcen_chain)task->state;
    trace->config.visit(trace->config.context, trace, task->object,
                        (uint32_t)(task->state >> 32));
  }
}

/* `paths` has room for every chain, the empty one included. */
static void trace_add_rows(hcen_trace *trace, hcen_path *paths) {
  const hcen_chains *chains = &trace->chains;
  for (hcen_chain chain = 1; chain <= chains->links.count; chain++) {
    uint64_t holder = hcen_chains_holder(chains, chain);
    paths[chain] =
        hcen_path_extend(trace->config.domain,
                         paths[hcen_chains_parent(chains, chain)], &holder, 1);
  }
  for (size_t i = 0; i < trace->tallies.count; i++) {
    const uint64_t *tally = hcen_map_entry(&trace->tallies, i);
    if ((tally[TALLY_BYTES] | tally[TALLY_OBJECTS]) == 0) continue;
    uint64_t keys[] = {tally[TALLY_IDENTITY], paths[tally[TALLY_CHAIN]].key};
    hcen_add_row(trace->census, keys, &tally[TALLY_BYTES]);
  }
  hcen_census_add_unkeyed(trace->census, trace->overflow);
  if (chains->overflowed) hcen_set_flags(trace->census, HCEN_FRAME_OVERFLOWED);
  if (trace->incomplete) hcen_set_flags(trace->census, HCEN_FRAME_INCOMPLETE);
}

void hcen_trace_free(hcen_trace *trace) {
  if (!trace) return;
  hcen_marks_free(&trace->marks);
  hcen_budget_give(&trace->reach_budget, trace->tasks, trace->task_capacity,
                   sizeof(trace_task));
  hcen_map_free(&trace->chains.links);
  hcen_map_free(&trace->tallies);
  hcen_map_free(&trace->holder_answers);
  trace->census->trace = NULL;
  hcen_release(trace->reach_budget.allocator, trace, sizeof *trace);
}

hcen_status hcen_trace_end(hcen_trace *trace) {
  if (!trace) return HCEN_OK;
  hcen_trace_run(trace);
  hcen_recorder *recorder = trace->census->series->recorder;
  const hcen_allocator *allocator = &recorder->config.allocator;
  size_t paths_size = (trace->chains.links.count + 1) * sizeof(hcen_path);
  hcen_path *paths = hcen_allocate(allocator, paths_size);
  if (paths && !atomic_load(&trace->reach_budget.starved) &&
      !atomic_load(&trace->detail_budget.starved)) {
    trace_add_rows(trace, paths);
  } else {
    hcen_recorder_starve(recorder);
  }
  hcen_release(allocator, paths, paths_size);
  hcen_trace_free(trace);
  return hcen_recorder_check_budgets(recorder);
}

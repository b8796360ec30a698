/* A trace's life, and its tallies by chain and identity. */
#include "lib/base/memory.h"
#include "lib/record/trace_parts.h"

enum { DEFAULT_CHAIN_LIMIT = 6 };

static bool is_plain_census_of(const hcen_census *census,
                               const hcen_domain *domain, size_t key_count) {
  const hcen_series *series = census->series;
  return series->has_default_values && series->key_count == key_count &&
         series->key_domains[0] == domain &&
         (key_count == 1 || !series->key_domains[1]);
}

static bool keeps_chains(const hcen_census *census) {
  return census->series->key_count > 1;
}

static void do_without_chains(hcen_trace_config *config) {
  config->edges_only = true;
  config->shared = false;
  config->heap = NULL;
  config->survivors = NULL;
}

static const char *trace_problem(const hcen_trace_config *config,
                                 const hcen_census *census) {
  if (census->trace) return "it had two traces at once";
  if (!(config->visit || config->breadth_first) || !config->domain ||
      !is_plain_census_of(census, config->domain,
                          keeps_chains(census) ? 2 : 1)) {
    return "a trace needs `size`, `visit`, and keys of its domain and of paths";
  }
  if (config->heap && !is_plain_census_of(config->heap, config->domain, 1)) {
    return "a trace's `heap` needs one key, of the same domain";
  }
  return NULL;
}

static const char *interned_link_field(const void *recorder, uint64_t link,
                                       const char *key) {
  return hcen_interned_field(&((const hcen_recorder *)recorder)->interned, link,
                             key);
}

static void forget_recent_tallies(hcen_trace *trace) {
  for (size_t i = 0; i < HCEN_COUNT_OF(trace->recent_tallies); i++) {
    trace->recent_tallies[i] = &trace->spill;
  }
}

static void init_trace_tables(hcen_trace *trace, hcen_recorder *recorder) {
  const hcen_trace_config *config = &trace->config;
  const hcen_allocator *allocator = &recorder->config.allocator;
  size_t half = config->memory_limit - config->memory_limit / 2;
  size_t detail = config->shared ? half - half / 2 : half;
  hcen_budget_init(&trace->reach_budget, allocator, half);
  hcen_budget_init(&trace->detail_budget, allocator, detail);
  hcen_budget_init(&trace->sharing_budget, allocator, detail);
  hcen_chain_rules rules = {
      .limit = config->chain_limit ? config->chain_limit : DEFAULT_CHAIN_LIMIT,
      .rest = config->rest == HCEN_NO_NAME ? 0 : config->rest,
      .missing = HCEN_NO_NAME,
      .has_one_chain = !keeps_chains(trace->census),
      .field = interned_link_field,
      .context = recorder};
  hcen_chains_init(&trace->chains, &trace->detail_budget, &rules);
  trace->tallies = hcen_map_make(&trace->detail_budget, 2, 3);
  trace->spill.chain = UINT64_MAX;
  forget_recent_tallies(trace);
  trace->holder_answers = hcen_map_make(&trace->detail_budget, 1, 1);
  hcen_marks_init(&trace->marks, &trace->reach_budget, config->granule);
  hcen_sharing_init(&trace->sharing, &trace->sharing_budget, &trace->chains);
}

hcen_trace *hcen_trace_begin(hcen_census *census,
                             const hcen_trace_config *host_config) {
  if (!census) return NULL;
  hcen_recorder *recorder = census->series->recorder;
  hcen_trace_config config;
  hcen_copy_sized(&config, sizeof config, host_config);
  if (!config.domain) config.domain = census->series->key_domains[0];
  if (!config.granule) config.granule = HCEN_DEFAULT_GRANULE;
  if (!keeps_chains(census)) do_without_chains(&config);
  const char *problem = trace_problem(&config, census);
  if (problem) {
    census->misuse = problem;
    return NULL;
  }
  hcen_trace *trace = hcen_allocate(&recorder->config.allocator, sizeof *trace);
  if (!trace) {
    hcen_recorder_starve(recorder);
    return NULL;
  }
  trace->config = config;
  trace->census = census;
  trace->is_plain = !config.breadth_first;
  trace->notes_crossings = trace->is_plain && config.shared;
  census->trace = trace;
  init_trace_tables(trace, recorder);
  if (trace->is_plain) hcen_shapes_begin(trace, config.shapes);
  hcen_survivors_clear_places(config.survivors);
  return trace;
}

static bool trace_is_holder(hcen_trace *trace, uint64_t identity) {
  enum { NOT_ASKED, NO, YES };
  const hcen_trace_config *config = &trace->config;
  if (config->edges_only || !config->is_holder) return !config->edges_only;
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

static hcen_tally *add_tally(hcen_trace *trace, const uint64_t key[2]) {
  hcen_chain chain = (hcen_chain)key[0];
  const uint64_t *entries = trace->tallies.entries;
  hcen_tally *tally = (hcen_tally *)hcen_map_intern(&trace->tallies, key);
  if (entries != trace->tallies.entries) forget_recent_tallies(trace);
  if (!tally) tally = &trace->spill;
  tally->child_chain = trace_is_holder(trace, key[1])
                           ? hcen_chains_extend(&trace->chains, chain, key[1])
                           : chain;
  return tally;
}

hcen_tally *hcen_trace_find_tally(hcen_trace *trace, hcen_chain chain,
                                  uint64_t identity, hcen_tally **recent) {
  uint64_t key[] = {chain, identity};
  hcen_tally *tally = (hcen_tally *)hcen_map_find(&trace->tallies, key, 2);
  if (!tally) tally = add_tally(trace, key);
  return *recent = tally;
}

void hcen_trace_root(hcen_trace *trace, uint64_t root, const void *object) {
  if (!trace || !object) return;
  if (trace->config.breadth_first) {
    hcen_trace_reach(trace, 0, root, object);
    return;
  }
  hcen_depth_reach(trace, hcen_chains_extend(&trace->chains, 0, root), object);
}

void hcen_trace_run(hcen_trace *trace) {
  if (trace)
    (trace->config.breadth_first ? hcen_breadth_run : hcen_depth_run)(trace);
}

/* The node that a call means: zero stands for the one in `visit`. */
static hcen_node node_meant(const hcen_trace *trace, hcen_node node) {
  return node && node <= trace->breadth.last ? node : trace->breadth.visited;
}

hcen_path hcen_trace_path(hcen_trace *trace, hcen_node node) {
  if (!trace) return (hcen_path){0};
  node = node_meant(trace, node);
  return hcen_trace_chain_path(
      trace, node ? hcen_breadth_chain(trace, node) : trace->chain);
}

bool hcen_trace_has_reached(hcen_trace *trace, const void *object) {
  return trace && hcen_marks_test(&trace->marks, object);
}

uint64_t hcen_trace_bytes(hcen_trace *trace) {
  if (!trace) return 0;
  hcen_shapes_settle(trace);
  uint64_t bytes = trace->spill.bytes;
  for (size_t i = 0; i < trace->tallies.count; i++) {
    bytes += ((const hcen_tally *)trace->tallies.entries)[i].bytes;
  }
  return bytes;
}

/* A survivor's place is its node, or else the number of its tally, from 1. */
void hcen_trace_block(hcen_trace *trace, hcen_node node, const void *block) {
  if (!trace || trace->has_rows || !hcen_trace_may_follow(trace, block)) return;
  uint32_t place = node_meant(trace, node);
  const hcen_tally *tally = trace->depth.last_tally;
  if (tally && tally->chain == trace->chain) {
    place = (uint32_t)(tally - (hcen_tally *)trace->tallies.entries) + 1;
  }
  hcen_survivors_place(trace->config.survivors, block, place);
}

static void explain_place(void *context, uint32_t place, hcen_path *chain,
                          uint64_t *identity) {
  hcen_trace *trace = context;
  const hcen_tally *tally =
      trace->config.breadth_first
          ? hcen_breadth_tally(trace, place)
          : (hcen_tally *)trace->tallies.entries + (place - 1);
  if (tally) *identity = tally->identity;
  *chain = tally ? hcen_trace_chain_path(trace, (hcen_chain)tally->chain)
                 : hcen_trace_path(trace, place);
}

static bool trace_has_starved(hcen_trace *trace) {
  return atomic_load(&trace->reach_budget.starved) ||
         atomic_load(&trace->detail_budget.starved) ||
         atomic_load(&trace->sharing_budget.starved);
}

static void finish_first_pass(hcen_trace *trace) {
  hcen_trace_run(trace);
  if (trace->has_rows || trace_has_starved(trace)) return;
  trace->has_rows = true;
  hcen_shapes_settle(trace);
  hcen_trace_add_holder_rows(trace);
  hcen_survivors_add_rows(trace->config.survivors, trace->census, explain_place,
                          trace);
}

bool hcen_trace_again(hcen_trace *trace) {
  if (!trace) return false;
  finish_first_pass(trace);
  if (!trace->is_plain || !trace->has_rows ||
      !hcen_sharing_prepare(&trace->sharing)) {
    return false;
  }
  hcen_marks_clear(&trace->marks);
  hcen_shapes_forget(trace);
  trace->is_plain = trace->notes_crossings = false;
  return true;
}

void hcen_trace_free(hcen_trace *trace) {
  if (!trace) return;
  hcen_depth_free(trace);
  hcen_shapes_free(trace);
  hcen_breadth_free(trace);
  hcen_sharing_free(&trace->sharing);
  hcen_marks_free(&trace->marks);
  hcen_map_free(&trace->chains.links);
  hcen_map_free(&trace->tallies);
  hcen_map_free(&trace->holder_answers);
  trace->census->trace = NULL;
  hcen_release(&trace->census->series->recorder->config.allocator, trace,
               sizeof *trace);
}

hcen_status hcen_trace_end(hcen_trace *trace) {
  if (!trace) return HCEN_OK;
  finish_first_pass(trace);
  hcen_recorder *recorder = trace->census->series->recorder;
  if (trace->has_rows && trace->config.shared) {
    if (trace->config.breadth_first) {
      hcen_breadth_measure_sharing(trace);
    } else if (trace->is_plain && trace->sharing.crossings.all.count > 0) {
      trace->sharing.crossings.lost = true; /* There was no second pass. */
    }
    hcen_trace_add_shared_rows(trace);
  }
  hcen_trace_mark_gaps(trace);
  if (trace_has_starved(trace)) hcen_recorder_starve(recorder);
  hcen_trace_free(trace);
  return hcen_recorder_check_budgets(recorder);
}

/* Turns what a trace has found into rows. */
#include "lib/record/trace_series.h"

#include "lib/record/declarations.h"
#include "lib/record/trace_parts.h"

/* The smallest of any more lose their holder's name. */
enum { MOST_SHARED_ROWS = 1024 };

hcen_series *hcen_shared_series(hcen_recorder *recorder) {
  static const hcen_key_column keys[] = {{"holder", NULL}, {"owner", NULL}};
  static const hcen_value_column values[] = {
      {"bytes", "bytes", HCEN_LEVEL},
      {"objects", "count", HCEN_LEVEL},
      {"references", "count", HCEN_LEVEL},
      {"distinct_bytes", "bytes", HCEN_LEVEL}};
  hcen_series_config config = {.size = sizeof config,
                               .name = "shared",
                               .keys = keys,
                               .key_count = HCEN_COUNT_OF(keys),
                               .values = values,
                               .value_count = HCEN_COUNT_OF(values)};
  return hcen_find_or_declare_series(recorder, &config);
}

hcen_series *hcen_origins_series(hcen_domain *domain) {
  const hcen_key_column keys[] = {
      {"site", domain}, {"chain", NULL}, {"object", domain}};
  hcen_series_config config = {.size = sizeof config,
                               .name = "origins",
                               .keys = keys,
                               .key_count = HCEN_COUNT_OF(keys)};
  return hcen_find_or_declare_series(domain->recorder, &config);
}

static hcen_path known_path(const hcen_chains *chains, hcen_chain chain) {
  return (hcen_path){chain ? hcen_chains_last(chains, chain)->path : 0};
}

/* Of the chains that `chain` begins with, the shortest that has no path. */
static hcen_chain_link *first_without_path(const hcen_chains *chains,
                                           hcen_chain chain) {
  hcen_chain first = chain;
  while (chain && !known_path(chains, chain).key) {
    first = chain;
    chain = (hcen_chain)hcen_chains_last(chains, chain)->parent;
  }
  return hcen_chains_last(chains, first);
}

/* Only chains that have rows become paths, each after its parent. */
hcen_path hcen_trace_chain_path(hcen_trace *trace, hcen_chain chain) {
  hcen_chains *chains = &trace->chains;
  if (chains->rules.has_one_chain) return (hcen_path){0};
  hcen_chains_use(chains, chain);
  chain = hcen_chain_number(chain);
  while (chain && !known_path(chains, chain).key) {
    hcen_chain_link *link = first_without_path(chains, chain);
    hcen_path parent = known_path(chains, (hcen_chain)link->parent);
    link->path =
        hcen_path_extend(trace->config.domain, parent, &link->identity, 1).key;
  }
  return known_path(chains, chain);
}

void hcen_trace_mark_gaps(hcen_trace *trace) {
  for (hcen_chain chain = 1; chain <= trace->chains.links.count; chain++) {
    const hcen_chain_link *link = hcen_chains_last(&trace->chains, chain);
    if (link->path && link->gaps) {
      hcen_path_mark(trace->config.domain->recorder, (hcen_path){link->path},
                     (unsigned)link->gaps);
    }
  }
}

static const hcen_tally *tally_at(const hcen_trace *trace, size_t number) {
  return (const hcen_tally *)trace->tallies.entries + number;
}

void hcen_trace_add_holder_rows(hcen_trace *trace) {
  const hcen_trace_config *config = &trace->config;
  bool has_chains = !trace->chains.rules.has_one_chain;
  hcen_census *heap = has_chains ? config->heap : trace->census;
  for (size_t i = 0; i < trace->tallies.count; i++) {
    const hcen_tally *tally = tally_at(trace, i);
    uint64_t values[] = {tally->bytes, tally->objects};
    if ((tally->bytes | tally->objects) == 0) continue;
    uint64_t keys[] = {
        tally->identity,
        hcen_trace_chain_path(trace, (hcen_chain)tally->chain).key};
    if (has_chains) hcen_add_row(trace->census, keys, values);
    if (heap && config->heap_identity) {
      keys[0] = config->heap_identity(config->context, keys[0]);
    }
    hcen_add_row(heap, keys, values);
  }
  uint64_t spilt[] = {trace->spill.bytes, trace->spill.objects};
  if (has_chains) hcen_census_add_unkeyed(trace->census, spilt);
  if (heap) hcen_census_add_unkeyed(heap, spilt);
  if (trace->chains.overflowed) {
    hcen_set_flags(trace->census, HCEN_FRAME_OVERFLOWED);
  }
  if (trace->incomplete) {
    hcen_set_flags(trace->census, HCEN_FRAME_INCOMPLETE);
    hcen_set_flags(heap, HCEN_FRAME_INCOMPLETE);
  }
}

/* ---- The series "shared" ---- */

typedef struct chain_total {
  uint64_t bytes, objects;
} chain_total;

static void lower_to(uint64_t *value, uint64_t bound) {
  if (*value > bound) *value = bound;
}

/* A sampled reference stands for several, which may all lie above the same
 * objects, as along a list. No estimate may pass what the owner has. */
static void bound_estimates(hcen_trace *trace) {
  size_t count = trace->chains.links.count + 1;
  hcen_budget *budget = &trace->census->series->recorder->uncapped_budget;
  chain_total *totals = hcen_budget_take(budget, count, sizeof *totals);
  if (!totals) return;
  for (size_t i = 0; i < trace->tallies.count; i++) {
    const hcen_tally *tally = tally_at(trace, i);
    chain_total *total = &totals[hcen_chain_number((hcen_chain)tally->chain)];
    total->bytes += tally->bytes;
    total->objects += tally->objects;
  }
  for (hcen_chain chain = (hcen_chain)count - 1; chain > 0; chain--) {
    chain_total *outer =
        &totals[hcen_chains_last(&trace->chains, chain)->parent];
    outer->bytes += totals[chain].bytes;
    outer->objects += totals[chain].objects;
  }
  const hcen_sharing *sharing = &trace->sharing;
  for (size_t i = 0; i < sharing->rows.count; i++) {
    uint64_t *row = hcen_map_entry(&sharing->rows, i);
    if (!sharing->crossings.shares[row[HCEN_SHARED_HOLDER]].halvings) continue;
    chain_total total = totals[row[HCEN_SHARED_OWNER]];
    lower_to(&row[HCEN_SHARED_BYTES], total.bytes);
    lower_to(&row[HCEN_SHARED_DISTINCT_BYTES], total.bytes);
    lower_to(&row[HCEN_SHARED_OBJECTS], total.objects);
  }
  hcen_budget_give(budget, totals, count, sizeof *totals);
}

static bool is_as_large(const uint64_t *row, uint64_t bytes) {
  return row[HCEN_SHARED_BYTES] >= bytes ||
         row[HCEN_SHARED_DISTINCT_BYTES] >= bytes;
}

static uint64_t smallest_named_row(const hcen_map *rows) {
  for (uint64_t bytes = 1;; bytes *= 2) {
    size_t count = 0;
    for (size_t i = 0; i < rows->count; i++) {
      count += is_as_large(hcen_map_entry(rows, i), bytes);
    }
    if (count <= MOST_SHARED_ROWS) return bytes;
  }
}

/* Sums the small rows by owner, in further rows that have no holder. */
static void gather_small_rows(hcen_sharing *sharing, uint64_t smallest) {
  hcen_map *rows = &sharing->rows;
  for (size_t i = 0, count = rows->count; i < count; i++) {
    const uint64_t *row = hcen_map_entry(rows, i);
    if (!row[HCEN_SHARED_HOLDER] || is_as_large(row, smallest)) continue;
    uint64_t *sum =
        hcen_map_intern(rows, (uint64_t[]){0, row[HCEN_SHARED_OWNER]});
    row = hcen_map_entry(rows, i);
    for (size_t at = HCEN_SHARED_BYTES; sum && at < HCEN_SHARED_WORDS; at++) {
      sum[at] += row[at];
    }
  }
}

void hcen_trace_add_shared_rows(hcen_trace *trace) {
  hcen_sharing *sharing = &trace->sharing;
  hcen_census *census = hcen_census_begin_companion(
      trace->census, hcen_shared_series(trace->config.domain->recorder));
  hcen_sharing_sum(sharing);
  if (sharing->crossings.thinned) {
    bound_estimates(trace);
    hcen_set_flags(census, HCEN_FRAME_ESTIMATED);
  }
  if (sharing->crossings.lost || trace->incomplete) {
    hcen_set_flags(census, HCEN_FRAME_INCOMPLETE);
  }
  uint64_t smallest = smallest_named_row(&sharing->rows);
  gather_small_rows(sharing, smallest);
  for (size_t i = 0; i < sharing->rows.count; i++) {
    const uint64_t *row = hcen_map_entry(&sharing->rows, i);
    if (!is_as_large(row, smallest)) continue;
    uint64_t keys[] = {
        hcen_trace_chain_path(trace, (hcen_chain)row[HCEN_SHARED_HOLDER]).key,
        hcen_trace_chain_path(trace, (hcen_chain)row[HCEN_SHARED_OWNER]).key};
    hcen_add_row(census, keys, row + HCEN_SHARED_BYTES);
  }
}

/* Beginning a frame and counting into it. frame.c ends it. */
#include "lib/record/census.h"

#include "lib/base/memory.h"
#include "lib/count/walker.h"
#include "lib/record/declarations.h"
#include "lib/record/queue.h"

static hcen_census *new_census(hcen_series *series) {
  hcen_recorder *recorder = series->recorder;
  if (!hcen_is_recording(recorder)) return NULL;
  hcen_census *census =
      hcen_allocate(&recorder->config.allocator, sizeof *census);
  if (!census) {
    hcen_recorder_starve(recorder);
    return NULL;
  }
  census->series = series;
  hcen_table_init(&census->table, &recorder->counting_budget,
                  series->last_identity_count);
  census->rows = hcen_map_make(&recorder->counting_budget, series->key_count,
                               series->value_count);
  return census;
}

hcen_census *hcen_begin(hcen_series *series) {
  if (!series) return NULL;
  hcen_recorder *recorder = series->recorder;
  if (!recorder->writing) hcen_queue_flush_if_long(recorder);
  uint64_t now = hcen_now(recorder);
  hcen_census *census = new_census(series);
  if (!census) return NULL;
  census->began_ns = census->facts.time_ns = now;
  census->next_open = recorder->open_censuses;
  recorder->open_censuses = census;
  return census;
}

hcen_census *hcen_census_begin_companion(hcen_census *census,
                                         hcen_series *series) {
  hcen_census **last = &census->companion;
  for (; *last; last = &(*last)->companion) {
    if ((*last)->series == series) return *last;
  }
  *last = series ? new_census(series) : NULL;
  hcen_set_cost(*last, 0);
  return *last;
}

hcen_census *hcen_split(hcen_census *census) {
  hcen_census *split = census ? new_census(census->series) : NULL;
  if (!split) return NULL;
  split->is_split = true;
  split->next_split = census->next_split;
  census->next_split = split;
  return split;
}

void hcen_cancel(hcen_census *census) {
  if (!census) return;
  hcen_recorder *recorder = census->series->recorder;
  if (census->is_split) {
    hcen_recorder_refuse(recorder, "a split ends with the census it came from");
    return;
  }
  hcen_trace_free(census->trace);
  hcen_cancel(census->companion);
  hcen_census **link = &recorder->open_censuses;
  while (*link && *link != census) link = &(*link)->next_open;
  if (*link) *link = census->next_open;
  while (census) {
    hcen_census *next = census->next_split;
    hcen_trace_free(census->trace);
    hcen_table_free(&census->table);
    hcen_map_free(&census->rows);
    if (census->visited) hcen_marks_free(census->visited);
    hcen_budget_give(&recorder->uncapped_budget, census->visited, 1,
                     sizeof *census->visited);
    hcen_release(&recorder->config.allocator, census, sizeof *census);
    census = next;
  }
}

void hcen_add(hcen_census *census, uint64_t identity, uint64_t bytes) {
  if (census) hcen_table_add(&census->table, identity, bytes, 1);
}

void hcen_add_batch(hcen_census *census, const hcen_object *objects,
                    size_t count) {
  if (!census || count == 0) return;
  if (objects) {
    hcen_table_add_batch(&census->table, objects, count);
  } else {
    census->misuse = "hcen_add_batch was given no objects";
  }
}

void hcen_add_blocks(hcen_census *census, const hcen_layout *host_layout,
                     const hcen_block *blocks, size_t count) {
  if (!census || count == 0) return;
  hcen_layout layout;
  hcen_copy_sized(&layout, sizeof layout, host_layout);
  if (!layout.size_of || !blocks) {
    census->misuse = "hcen_add_blocks needs blocks, `size` and `size_of`";
  } else if (!hcen_walk_blocks(&census->table, &layout, blocks, count)) {
    census->facts.flags |= HCEN_FRAME_INCOMPLETE;
  }
}

static void add_values(uint64_t *sums, const uint64_t *values, size_t count) {
  for (size_t i = 0; i < count; i++) sums[i] += values[i];
}

void hcen_census_add_unkeyed(hcen_census *census, const uint64_t *values) {
  add_values(census->unkeyed, values, census->series->value_count);
}

void hcen_add_row(hcen_census *census, const uint64_t *keys,
                  const uint64_t *values) {
  if (!census) return;
  const hcen_series *series = census->series;
  if (!values || (!keys && series->key_count)) {
    census->misuse = "hcen_add_row was given no keys or no values";
    return;
  }
  if (series->key_count == 0) {
    add_values(census->unkeyed, values, series->value_count);
  } else if (hcen_series_is_plain(series)) {
    hcen_table_add(&census->table, keys[0], values[0], values[1]);
  } else {
    uint64_t *row = hcen_map_intern(&census->rows, keys);
    add_values(row ? row + series->key_count : census->unkeyed, values,
               series->value_count);
  }
}

hcen_status hcen_gauge(hcen_series *series, const uint64_t *values) {
  if (!series) return HCEN_OK;
  hcen_census *census = hcen_begin(series);
  if (!census) return hcen_rejection(series->recorder);
  hcen_add_row(census, NULL, values);
  hcen_set_cost(census, 0);
  return hcen_end(census);
}

bool hcen_first_visit(hcen_census *census, const void *object) {
  if (!census) return false;
  if (HCEN_UNLIKELY(!census->visited)) {
    hcen_budget *budget = &census->series->recorder->uncapped_budget;
    census->visited = hcen_budget_take(budget, 1, sizeof *census->visited);
    if (!census->visited) return false;
    hcen_marks_init(census->visited, budget, HCEN_DEFAULT_GRANULE);
  }
  return hcen_marks_set(census->visited, object) == HCEN_MARK_NEW;
}

bool hcen_has_visited(const hcen_census *census, const void *object) {
  return census && census->visited && hcen_marks_test(census->visited, object);
}

uint64_t hcen_total(const hcen_census *census) {
  uint64_t total = 0;
  bool alone = census && census->is_split;
  for (; census; census = alone ? NULL : census->next_split) {
    total += hcen_table_total_bytes(&census->table) + census->unkeyed[0];
    for (size_t i = 0; i < census->rows.count; i++) {
      total += hcen_map_entry(&census->rows, i)[census->rows.key_words];
    }
  }
  return total;
}

void hcen_set_live_bytes(hcen_census *census, uint64_t live_bytes) {
  if (!census) return;
  if (census->is_split) census->misuse = "a split was given live bytes";
  census->facts.has_live_bytes = true;
  census->facts.live_bytes = live_bytes;
}

void hcen_set_flags(hcen_census *census, unsigned flags) {
  if (census) census->facts.flags |= flags;
}

void hcen_set_time(hcen_census *census, uint64_t time_ns) {
  if (census) census->facts.time_ns = time_ns;
}

void hcen_set_cost(hcen_census *census, uint64_t cost_ns) {
  if (!census) return;
  census->has_cost = true;
  census->facts.cost_ns = cost_ns;
}

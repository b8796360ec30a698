#include "adapters/ghc/cells/writes.h"

#include <limits.h>

#include "adapters/ghc/cells/tracked.h"
#include "adapters/ghc/cells/values.h"

/* A line's first writes are all sampled, and then ever fewer, until the samples
 * cost each write a few instructions. */
enum { WARMING_SHARE = 16, LEAST_PERIOD = 256, PERIOD_PER_CLOSURE = 16 };
enum { STEPS_PER_CLOSURE = 16 };

enum { MOST_SAMPLES_OF_A_ROW = 256, MOST_SAMPLES = 32768 };
enum { MOST_ROWS_OF_A_SITE = 64, MOST_CONTAINER_TABLES = 32 };

/* A cell, or else the field or variable that a site names. */
typedef struct holder {
  const hcen_ghc_cell_name *cell;
  hcen_ghc_site *site;
  const hcen_ghc_cell_name *home; /* The cell that it is, or is a field of. */
} holder;

typedef struct row {
  holder holder;
  const hcen_ghc_site *inserter, *field; /* With the holder, its key. */
  const hcen_ghc_site *writer;
  uint64_t values[HCEN_GHC_WRITE_VALUES];
  unsigned sample_count; /* Some of them may have died. */
  unsigned halvings;     /* One sample is tracked in 2 to this. */
  struct row *next, *next_of_site;
} row;

typedef struct site_state {
  row *rows;
  uint64_t writes;
  int period;
} site_state;

static struct {
  row *rows;
  uint64_t random;
  const StgInfoTable *containers[MOST_CONTAINER_TABLES];
} writes;

static uint64_t draw(void) {
  writes.random = writes.random * UINT64_C(6364136223846793005) + 1;
  return writes.random >> 32;
}

static const hcen_ghc_site *writer_of(const hcen_ghc_site *site,
                                      const hcen_ghc_growth *growth) {
  if (growth->inserter) return growth->inserter;
  const hcen_ghc_site *updater = growth->field && growth->added_bytes
                                     ? hcen_ghc_updater_of(growth->field, site)
                                     : NULL;
  return updater ? updater : site;
}

static row *row_of(hcen_ghc_site *site, holder of,
                   const hcen_ghc_growth *growth) {
  site_state *state = site->state;
  const hcen_ghc_site *field = growth->added_bytes ? growth->field : NULL;
  size_t count = 0;
  for (row *at = state->rows; at; at = at->next_of_site, count++) {
    if (at->holder.cell == of.cell && at->holder.site == of.site &&
        at->holder.home == of.home && at->inserter == growth->inserter &&
        at->field == field) {
      return at;
    }
  }
  row *added = count < MOST_ROWS_OF_A_SITE ? hcen_ghc_keep(sizeof(row)) : NULL;
  if (!added) return NULL;
  *added = (row){.holder = of,
                 .inserter = growth->inserter,
                 .field = field,
                 .writer = writer_of(site, growth),
                 .next = writes.rows,
                 .next_of_site = state->rows};
  return state->rows = writes.rows = added;
}

/* Counts the row's samples that live, after dropping half if `halves`. */
static void review_samples(row *of, bool halves) {
  const hcen_ghc_tracked *samples = &hcen_ghc_lists[HCEN_GHC_SAMPLES];
  of->sample_count = 0;
  of->halvings += halves;
  for (size_t i = 0; i < samples->count; i++) {
    hcen_ghc_entry *entry = &samples->entries[i];
    if (entry->owner != of) continue;
    if (halves && draw() % 2) entry->closure = NULL;
    entry->number <<= halves;
    of->sample_count += entry->closure != NULL;
  }
}

/* A sample that stands for no bytes only marks a container. */
static void add_sample(row *to, const StgClosure *closure, uint64_t bytes) {
  if (!closure || draw() % (UINT64_C(1) << to->halvings) ||
      hcen_ghc_lists[HCEN_GHC_SAMPLES].count >= MOST_SAMPLES) {
    return;
  }
  hcen_ghc_track(HCEN_GHC_SAMPLES,
                 (hcen_ghc_entry){closure, to, bytes << to->halvings});
  if (++to->sample_count < MOST_SAMPLES_OF_A_ROW) return;
  review_samples(to, false);
  if (to->sample_count > MOST_SAMPLES_OF_A_ROW * 3 / 4) {
    review_samples(to, true);
  } else if (to->sample_count < MOST_SAMPLES_OF_A_ROW / 4 && to->halvings) {
    to->halvings--;
  }
}

static row *add_growth(hcen_ghc_site *site, holder to,
                       const hcen_ghc_growth *growth, uint64_t weight) {
  row *found = to.cell || to.site ? row_of(site, to, growth) : NULL;
  if (!found) return NULL;
  found->values[HCEN_GHC_ADDED_BYTES] += weight * growth->added_bytes;
  found->values[HCEN_GHC_REMOVED_BYTES] += weight * growth->removed_bytes;
  if (growth->field == to.site || !growth->field) {
    found->values[HCEN_GHC_WRITE_COUNT] += weight;
  }
  if (growth->added_bytes > growth->removed_bytes) {
    add_sample(found, growth->witness,
               weight * (growth->added_bytes - growth->removed_bytes));
  }
  return found;
}

/* The place of a table akin to this one, or else the first that is free. */
static size_t place_among_containers(const StgInfoTable *table) {
  size_t at = 0;
  while (at < MOST_CONTAINER_TABLES - 1 && writes.containers[at] &&
         !hcen_ghc_are_akin(writes.containers[at], table)) {
    at++;
  }
  return at;
}

bool hcen_ghc_may_be_named_container(const StgInfoTable *table) {
  return writes.containers[place_among_containers(table)] != NULL;
}

static void mark_container(row *of, const StgClosure *node) {
  if (!of || !node) return;
  size_t at = place_among_containers(get_itbl(node));
  if (at < MOST_CONTAINER_TABLES - 1) writes.containers[at] = get_itbl(node);
  add_sample(of, node, 0);
}

hcen_ghc_mark hcen_ghc_mark_of(const StgClosure *node) {
  const row *found = hcen_ghc_find_tracked(HCEN_GHC_SAMPLES, node);
  return found ? (hcen_ghc_mark){found->holder.home, found->holder.site}
               : (hcen_ghc_mark){0};
}

static holder holder_of(hcen_ghc_site *site, const StgClosure *cell,
                        const StgClosure *contents, size_t *steps) {
  if (!cell) return (holder){.site = site};
  hcen_ghc_cell_name *name = hcen_ghc_name_of_cell(cell, steps);
  if (!name) return (holder){.site = hcen_ghc_names_field(site) ? site : NULL};
  if (!name->writer && *site->name) name->writer = site;
  hcen_ghc_value value;
  name->is_written = true;
  if (hcen_ghc_read_value(contents, &value) &&
      value.table->type <= CONSTR_NOCAF) {
    name->contents = value.table;
  }
  return (holder){.cell = name, .home = name};
}

/* The period varies, so as not to keep step with the program. */
static void set_countdown(hcen_ghc_site *site, size_t cost) {
  site_state *state = site->state;
  uint64_t mean = LEAST_PERIOD + PERIOD_PER_CLOSURE * cost;
  if (mean > state->writes / WARMING_SHARE) {
    mean = state->writes / WARMING_SHARE;
  }
  state->period = (int)(1 + draw() % (2 * mean + 1));
  hcen_ghc_set_countdown(site, state->period);
}

void hcen_ghc_sample_write(hcen_ghc_site *site, const StgClosure *cell,
                           const hcen_ghc_write *write) {
  if (!site->state) site->state = hcen_ghc_keep(sizeof(site_state));
  site_state *state = site->state;
  long countdown = hcen_ghc_countdown(site);
  if (!state) hcen_ghc_set_countdown(site, LONG_MAX);
  if (!state || countdown > 0) return;
  uint64_t weight = (uint64_t)(state->period - countdown);
  state->writes += weight;

  size_t steps = 0;
  holder whole = holder_of(site, cell, write->after[0], &steps);
  hcen_ghc_change change;
  hcen_ghc_measure_change(write, &change);
  for (size_t i = 0; i < change.count; i++) {
    const hcen_ghc_growth *growth = &change.growths[i];
    row *of_whole = add_growth(site, whole, growth, weight);
    if (i == 0 && (!cell || whole.home)) {
      mark_container(of_whole, growth->kept_node);
    }
    for (const hcen_ghc_growth *at = growth; at->field; at = at->outer) {
      bool is_outermost = !at->outer->field && whole.home;
      holder field = {.site = at->field,
                      .home = is_outermost ? whole.home : NULL};
      row *of_field = add_growth(site, field, growth, weight);
      if (is_outermost && at == growth) {
        mark_container(of_field, growth->kept_node);
      }
    }
    /* The writes that it is a part of speak for it from now on. */
    if (growth->inserter) {
      hcen_ghc_set_countdown(growth->inserter, LONG_MAX);
    }
  }
  set_countdown(site, change.closures_read + steps / STEPS_PER_CLOSURE);
}

hcen_series *hcen_ghc_declare_writes(hcen_recorder *recorder,
                                     hcen_domain *domain) {
  static const hcen_value_column values[HCEN_GHC_WRITE_VALUES] = {
      [HCEN_GHC_ADDED_BYTES] = {"added_bytes", "bytes", HCEN_CUMULATIVE},
      [HCEN_GHC_REMOVED_BYTES] = {"removed_bytes", "bytes", HCEN_CUMULATIVE},
      [HCEN_GHC_WRITE_COUNT] = {"writes", "count", HCEN_CUMULATIVE},
      [HCEN_GHC_KEPT_BYTES] = {"kept_bytes", "bytes", HCEN_LEVEL}};
  hcen_key_column keys[] = {{"cell", domain}, {"writer", domain}};
  hcen_series_config config = {.size = sizeof config,
                               .name = "writes",
                               .keys = keys,
                               .key_count = 2,
                               .values = values,
                               .value_count = HCEN_GHC_WRITE_VALUES};
  return hcen_declare_series(recorder, &config);
}

/* A thunk that has been evaluated since the last collection is reached only as
 * its value. */
static bool is_reached(hcen_trace *trace, const StgClosure *closure) {
  hcen_ghc_value value;
  return hcen_ghc_read_value(closure, &value) &&
         hcen_trace_has_reached(trace, value.closure);
}

static void weigh_samples(hcen_trace *trace) {
  const hcen_ghc_tracked *samples = &hcen_ghc_lists[HCEN_GHC_SAMPLES];
  for (row *at = writes.rows; at; at = at->next) {
    at->values[HCEN_GHC_KEPT_BYTES] = 0;
  }
  for (size_t i = 0; i < samples->count; i++) {
    const hcen_ghc_entry *entry = &samples->entries[i];
    if (!is_reached(trace, entry->closure)) continue;
    ((row *)entry->owner)->values[HCEN_GHC_KEPT_BYTES] += entry->number;
  }
}

static bool gets_writes_to(const hcen_ghc_cell_name *cell,
                           const hcen_ghc_cell_name *written) {
  if (cell == written) return true;
  while (written && written != cell->source) written = written->inner;
  return written != NULL;
}

void hcen_ghc_add_writes(hcen_recorder *recorder, hcen_census *census,
                         hcen_trace *trace, const hcen_ghc_cell_name *cells) {
  weigh_samples(trace);
  for (const row *at = writes.rows; at; at = at->next) {
    uint64_t keys[] = {0, hcen_ghc_line_identity(recorder, at->writer)};
    if (at->holder.site) {
      keys[0] = hcen_ghc_holder_identity(recorder, at->holder.site);
      hcen_add_row(census, keys, at->values);
      continue;
    }
    for (const hcen_ghc_cell_name *cell = cells; cell; cell = cell->next) {
      keys[0] = cell->identity;
      if (keys[0] && gets_writes_to(cell, at->holder.cell)) {
        hcen_add_row(census, keys, at->values);
      }
    }
  }
}

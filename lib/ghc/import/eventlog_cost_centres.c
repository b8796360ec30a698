#include "lib/ghc/import/eventlog_cost_centres.h"

#include <stdlib.h>

#include "lib/base/memory.h"
#include "lib/ghc/import/eventlog_provenance.h"
#include "lib/import/names.h"

/* GHC numbers cost centres from 1, and leaves MAIN out of its samples. */
enum { IMPLIED_MAIN = 0 };

struct hcen_stack_total {
  uint64_t id;
  uint64_t centre;
  uint64_t parent;
  uint64_t values[3];
  const hcen_path_node *path;
  hcen_stack_total *waiting_child;
  bool is_visited;
};

static const hcen_domain_info *centre_domain(hcen_import *import) {
  return hcen_import_domain(import, "cost-centre", false);
}

static const hcen_identity *implied_main(hcen_import *import) {
  const hcen_identity *main =
      hcen_import_identity(import, centre_domain(import), IMPLIED_MAIN);
  if (main && main->lookup != HCEN_FOUND) {
    hcen_import_text_field(import, main, "name", "MAIN");
    hcen_import_text_field(import, main, "label", "MAIN");
    hcen_import_text_field(import, main, "module", "MAIN");
    hcen_catalog_set_lookup(import->catalog, main, HCEN_FOUND);
  }
  return main;
}

static const hcen_path_node *path_of(hcen_import *import,
                                     const uint8_t *numbers, size_t depth) {
  if (depth == 0) return hcen_import_path(import, NULL, implied_main(import));

  const hcen_domain_info *domain = centre_domain(import);
  const hcen_path_node *path = NULL;
  while (depth-- > 0) {
    hcen_cursor number = hcen_cursor_over(numbers + depth * 4, 4);
    path = hcen_import_path(
        import, path,
        hcen_import_identity(import, domain,
                             hcen_cursor_big_endian(&number, 4)));
  }
  return path;
}

const hcen_path_node *hcen_log_read_stack(hcen_import *import,
                                          hcen_cursor *body) {
  size_t depth = (size_t)hcen_cursor_big_endian(body, 1);
  const uint8_t *numbers = hcen_cursor_take(body, depth * 4);
  if (body->failed) return NULL;
  /* Stacks repeat, and one lookup is cheaper than two for each level. */
  hcen_named *stack = hcen_import_named(import, &import->stacks,
                                        (const char *)numbers, depth * 4);
  if (stack && !stack->path) stack->path = path_of(import, numbers, depth);
  return stack ? stack->path : NULL;
}

static void read_definition(hcen_import *import, hcen_cursor *body) {
  uint64_t number = hcen_cursor_big_endian(body, 4);
  const char *label = hcen_cursor_string(body);
  const char *module = hcen_cursor_string(body);
  const char *span = hcen_cursor_string(body);
  if (body->failed || import->provenance_done) return;
  const hcen_identity *centre =
      hcen_import_identity(import, centre_domain(import), number);
  if (!centre) return;

  /* Every module has a "CAF", so GHC's own profiles qualify that one. */
  hcen_buffer name = {0};
  if (strcmp(label, "CAF") == 0 && *module) {
    hcen_buffer_printf(&name, "%.1000s.", module);
  }
  hcen_buffer_append_text(&name, label);
  hcen_import_text_field(import, centre, "name", hcen_buffer_text(&name));
  hcen_import_allocated(import, !name.failed);
  hcen_buffer_free(&name);
  hcen_import_text_field(import, centre, "label", label);
  hcen_import_text_field(import, centre, "module", module);
  hcen_set_source_span(import, centre, span);
  hcen_catalog_set_lookup(import->catalog, centre, HCEN_FOUND);
}

/* ---- Time samples: one frame for each tick, with every capability in it ----
 */

static void add_waiting_sample(hcen_import *import,
                               hcen_log_cost_centres *centres) {
  static const uint64_t ONE = 1;
  hcen_import_row(import, centres->stacks, centres->next_sample, &ONE);
  centres->next_sample = NULL;
}

static void read_time_sample(hcen_import *import,
                             hcen_log_cost_centres *centres,
                             hcen_log_event *event) {
  hcen_cursor_take(&event->body, 4);
  uint64_t tick = hcen_cursor_big_endian(&event->body, 8);
  hcen_key key = {.path = hcen_log_read_stack(import, &event->body)};
  if (!key.path) return;

  add_waiting_sample(import, centres);
  if (!centres->stacks || tick != centres->tick) {
    hcen_import_frame(import, centres->stacks, centres->tick_ns, 0);
    centres->tick = tick;
    if (event->time_ns > centres->tick_ns) centres->tick_ns = event->time_ns;
  }
  if (!centres->stacks) centres->stacks = hcen_import_stacks_series(import);
  centres->next_sample = hcen_import_bucket(import, centres->stacks, &key);
}

/* ---- Totals: a tree of stacks, in any order ---- */

static void read_total(hcen_import *import, hcen_log_cost_centres *centres,
                       hcen_cursor *body) {
  hcen_stack_total total = {0};
  /* The order is that of GHC's writer; its manual swaps these two. */
  total.id = hcen_cursor_big_endian(body, 8);
  total.centre = hcen_cursor_big_endian(body, 8);
  total.parent = hcen_cursor_big_endian(body, 8);
  for (size_t i = 0; i < HCEN_COUNT_OF(total.values); i++) {
    total.values[i] = hcen_cursor_big_endian(body, 8);
  }
  if (body->failed || !centres->totals_are_open) return;
  if (centres->total_count == HCEN_MAX_IDENTITIES) {
    hcen_import_fail(import, HCEN_ERROR_LIMIT,
                     "a set of totals passes the limit of %d stacks",
                     HCEN_MAX_IDENTITIES);
  } else if (hcen_import_allocated(
                 import,
                 HCEN_RESERVE(NULL, centres->totals, centres->total_capacity,
                              centres->total_count + 1))) {
    centres->totals[centres->total_count++] = total;
  }
}

static int compare_ids(const void *a, const void *b) {
  uint64_t left = ((const hcen_stack_total *)a)->id;
  uint64_t right = ((const hcen_stack_total *)b)->id;
  return (left > right) - (left < right);
}

static hcen_stack_total *parent_of(const hcen_log_cost_centres *centres,
                                   const hcen_stack_total *total) {
  return bsearch(&(hcen_stack_total){.id = total->parent}, centres->totals,
                 centres->total_count, sizeof *total, compare_ids);
}

/* Climbs to a stack whose path is known, and then comes down again. A stack
 * whose parent is absent, or is its own descendant, is a root. */
static void find_path(hcen_import *import, const hcen_log_cost_centres *centres,
                      hcen_stack_total *total) {
  hcen_stack_total *child = NULL;
  for (; total && !total->is_visited; total = parent_of(centres, total)) {
    total->is_visited = true;
    total->waiting_child = child;
    child = total;
  }
  const hcen_domain_info *domain = centre_domain(import);
  const hcen_path_node *path = total ? total->path : NULL;
  for (; child; child = child->waiting_child) {
    path = child->path = hcen_import_path(
        import, path, hcen_import_identity(import, domain, child->centre));
  }
}

static const hcen_series_info *totals_series(hcen_import *import) {
  static const hcen_key_info KEY = {"stack", NULL};
  static const hcen_value_column VALUES[] = {
      {"allocated_bytes", "bytes", HCEN_CUMULATIVE},
      {"entries", "count", HCEN_CUMULATIVE},
      {"ticks", "count", HCEN_CUMULATIVE}};
  return hcen_import_series(
      import, (hcen_series_info){.name = "cost-centres",
                                 .keys = &KEY,
                                 .key_count = 1,
                                 .values = VALUES,
                                 .value_count = HCEN_COUNT_OF(VALUES)});
}

static void end_totals(hcen_import *import, hcen_log_cost_centres *centres) {
  bool has_totals = centres->totals_are_open && centres->total_count > 0;
  centres->totals_are_open = false;
  if (!has_totals) return;
  const hcen_series_info *series = totals_series(import);
  qsort(centres->totals, centres->total_count, sizeof *centres->totals,
        compare_ids);
  for (size_t i = 0; i < centres->total_count; i++) {
    hcen_stack_total *total = &centres->totals[i];
    find_path(import, centres, total);
    hcen_key key = {.path = total->path};
    hcen_import_row(import, series, hcen_import_bucket(import, series, &key),
                    total->values);
  }
  hcen_import_frame(import, series, centres->totals_ns, 0);
}

static void begin_totals(hcen_import *import, hcen_log_cost_centres *centres,
                         uint64_t time_ns) {
  if (centres->totals_are_open && centres->total_count > 0) {
    hcen_import_damage(import, "dropped cost-centre totals that have no end");
  }
  centres->totals_are_open = true;
  centres->total_count = 0;
  if (time_ns > centres->totals_ns) centres->totals_ns = time_ns;
}

void hcen_log_cost_centres_read(hcen_import *import,
                                hcen_log_cost_centres *centres,
                                hcen_log_event *event) {
  switch (event->type) {
    case HCEN_LOG_COST_CENTRE:
      read_definition(import, &event->body);
      break;
    case HCEN_LOG_TIME_PROFILE:
      hcen_import_number_note(import, "sample_period_ns",
                              hcen_cursor_big_endian(&event->body, 8));
      break;
    case HCEN_LOG_TIME_SAMPLE:
      read_time_sample(import, centres, event);
      break;
    case HCEN_LOG_TOTALS_BEGIN:
      begin_totals(import, centres, event->time_ns);
      break;
    case HCEN_LOG_TOTALS:
      read_total(import, centres, &event->body);
      break;
    default:
      end_totals(import, centres);
  }
}

void hcen_log_cost_centres_finish(hcen_import *import,
                                  hcen_log_cost_centres *centres) {
  add_waiting_sample(import, centres);
  hcen_import_frame(import, centres->stacks, centres->tick_ns, 0);
}

void hcen_log_cost_centres_free(hcen_log_cost_centres *centres) {
  free(centres->totals);
}

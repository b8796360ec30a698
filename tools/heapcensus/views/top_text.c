/* heapcensus top, for a person. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "lib/profile/naming.h"
#include "lib/text/units.h"
#include "tools/heapcensus/commands/top.h"
#include "tools/heapcensus/io/output.h"
#include "tools/heapcensus/views/advice.h"
#include "tools/heapcensus/views/rank_view.h"
#include "tools/heapcensus/views/stack_view.h"

static void print_frame_time(const top_view *view) {
  const hcen_snapshot *snapshot = &view->snapshot;
  const hcen_selection *selection = &view->selection;
  bool in_window = selection->from_ns || selection->has_end;
  const char *peak = in_window ? "the window's peak, " : "its peak, ";
  printf(" at %s%s (frame %" PRIu64 " of %" PRIu64 ")",
         selection->at == HCEN_AT_PEAK ? peak : "",
         hcen_format_time(snapshot->time_ns).text, snapshot->frame_index + 1,
         snapshot->frames_in_series);
}

static void print_sample_period(const top_view *view) {
  const char *note = hcen_profile_note(view->profile, "sample_period_ns");
  uint64_t period;
  if (strcmp(view->snapshot.series->name, "stacks") == 0 && note &&
      hcen_parse_count(note, &period)) {
    printf(", one every %s", hcen_format_duration(period).text);
  }
}

/* A runtime leaves at zero what it cannot count. */
static bool is_further_value(const hcen_snapshot *snapshot, size_t value) {
  return value != snapshot->ranking_value && snapshot->totals[value] > 0;
}

static void print_heading(const top_view *view) {
  const hcen_snapshot *snapshot = &view->snapshot;
  const hcen_series_info *series = snapshot->series;
  hcen_print(stdout, HCEN_BOLD, "%s", series->name);
  if (hcen_snapshot_is_level(snapshot)) {
    print_frame_time(view);
  } else {
    printf(" from %s to %s", hcen_format_time(view->selection.from_ns).text,
           hcen_format_time(snapshot->time_ns).text);
  }
  const char *separator = ": ";
  for (size_t i = 0; i < series->value_count; i++) {
    if (i != snapshot->ranking_value &&
        !(series->key_count && is_further_value(snapshot, i))) {
      continue;
    }
    fputs(separator, stdout);
    separator = ", ";
    print_amount(&series->values[i], snapshot->totals[i], snapshot->scale);
  }
  print_sample_period(view);
  putchar('\n');
}

static void add_figure(hcen_table *table, hcen_style style,
                       hcen_figure figure) {
  hcen_table_add_cell(table, style, figure.text);
}

static void add_columns(hcen_table *table, const top_view *view) {
  const hcen_series_info *series = view->snapshot.series;
  size_t ranking_value = view->snapshot.ranking_value;
  bool has_totals = view->ranking.has_totals;
  add_value_column(table,
                   has_totals ? "self" : series->values[ranking_value].name);
  add_value_column(table, "share");
  if (has_totals) {
    add_value_column(table, "total");
    add_value_column(table, "share");
  }
  for (size_t i = 0; i < series->value_count; i++) {
    if (is_further_value(&view->snapshot, i)) {
      add_value_column(table, series->values[i].name);
    }
  }
  add_group_columns(table, view->grouping.key);
}

static void add_value_and_share(hcen_table *table, hcen_style style,
                                const hcen_snapshot *snapshot,
                                const uint64_t *values) {
  size_t i = snapshot->ranking_value;
  if (!values) {
    hcen_table_add_cell(table, style, NULL);
    hcen_table_add_cell(table, style, NULL);
    return;
  }
  add_figure(
      table, style,
      format_figure(&snapshot->series->values[i], values[i], snapshot->scale));
  add_figure(table, style, hcen_format_share(values[i], snapshot->totals[i]));
}

static void add_figures(hcen_table *table, hcen_style style,
                        const top_view *view, const uint64_t *values,
                        const uint64_t *totals) {
  const hcen_snapshot *snapshot = &view->snapshot;
  const hcen_series_info *series = snapshot->series;
  add_value_and_share(table, style, snapshot, values);
  if (view->ranking.has_totals) {
    add_value_and_share(table, style, snapshot, totals);
  }
  for (size_t i = 0; i < series->value_count; i++) {
    if (!is_further_value(snapshot, i)) continue;
    add_figure(table, style,
               format_figure(&series->values[i], values[i], snapshot->scale));
  }
}

static void sum_hidden_ranks(const top_view *view, uint64_t *sums) {
  for (size_t i = view->shown; i < view->ranking.count; i++) {
    for (size_t j = 0; j < view->snapshot.series->value_count; j++) {
      sums[j] = hcen_sum(sums[j], view->ranking.ranks[i].values[j]);
    }
  }
}

static void add_hidden_ranks(hcen_table *table, const top_view *view) {
  uint64_t sums[HCEN_MAX_VALUE_COLUMNS] = {0};
  char label[64];
  sum_hidden_ranks(view, sums);
  snprintf(label, sizeof label, "(%s more)",
           hcen_format_count(view->ranking.count - view->shown).text);
  add_figures(table, HCEN_DIM, view, sums, NULL);
  add_group_cells(table, view->grouping.key, NULL, label);
}

static int print_table(const top_view *view) {
  hcen_table table = {0};
  add_columns(&table, view);
  for (size_t i = 0; i < view->shown; i++) {
    const hcen_rank *rank = &view->ranking.ranks[i];
    add_figures(&table, HCEN_PLAIN, view, rank->values, rank->totals);
    add_group_cells(&table, view->grouping.key, rank, NULL);
  }
  if (view->shown < view->ranking.count) add_hidden_ranks(&table, view);
  putchar('\n');
  return finish_table(&table);
}

/* The values other than the one in the heading. */
static int print_gauge(const hcen_snapshot *snapshot) {
  const hcen_series_info *series = snapshot->series;
  if (series->value_count == 1) return STATUS_DONE;
  hcen_table table = {0};
  hcen_table_add_column(&table, "", HCEN_RIGHT);
  hcen_table_add_column(&table, "", HCEN_LEFT);
  for (size_t i = 0; i < series->value_count; i++) {
    if (i == snapshot->ranking_value) continue;
    add_figure(&table, HCEN_PLAIN,
               hcen_format_value(snapshot->totals[i], series->values[i].unit));
    hcen_table_add_cell(&table, HCEN_PLAIN, series->values[i].name);
  }
  putchar('\n');
  return finish_table(&table);
}

static int print_one_stack(const top_view *view, const hcen_rank *rank) {
  const hcen_snapshot *snapshot = &view->snapshot;
  const hcen_series_info *series = snapshot->series;
  size_t value = snapshot->ranking_value;
  putchar('\n');
  hcen_print(
      stdout, HCEN_BOLD, "%s",
      hcen_format_share(rank->values[value], snapshot->totals[value]).text);
  for (size_t i = 0; i < series->value_count; i++) {
    fputs(i ? ", " : ": ", stdout);
    print_amount(&series->values[i], rank->values[i], snapshot->scale);
  }
  putchar('\n');
  /* In a -hc profile the identity is the stack's own innermost frame. */
  bool ends_path = rank->path && rank->path->identity == rank->identity &&
                   strcmp(series->name, "holders") != 0;
  return print_stack(rank->path, ends_path ? NULL : rank->identity);
}

static int print_stacks(const top_view *view) {
  for (size_t i = 0; i < view->shown; i++) {
    int status = print_one_stack(view, &view->ranking.ranks[i]);
    if (status != STATUS_DONE) return status;
  }
  if (view->shown == view->ranking.count) return STATUS_DONE;
  uint64_t sums[HCEN_MAX_VALUE_COLUMNS] = {0};
  size_t value = view->snapshot.ranking_value;
  sum_hidden_ranks(view, sums);
  putchar('\n');
  hcen_print(stdout, HCEN_DIM, "%s: %s more\n",
             hcen_format_share(sums[value], view->snapshot.totals[value]).text,
             hcen_format_count(view->ranking.count - view->shown).text);
  return STATUS_DONE;
}

static bool shows_bare_addresses(const top_view *view) {
  for (size_t i = 0; i < view->shown; i++) {
    if (hcen_is_bare_address(view->ranking.ranks[i].identity)) return true;
  }
  return false;
}

static void print_advice(const top_view *view) {
  const hcen_ranking *ranking = &view->ranking;
  hcen_group_key key = view->grouping.key;
  print_inexactness(view->snapshot.flags);
  if (key == HCEN_BY_SITE && has_origins(view->profile) &&
      strcmp(view->snapshot.series->name, "heap") == 0) {
    putchar('\n');
    hcen_print(stdout, HCEN_DIM,
               "'heapcensus top --by line' shows which lines made these.\n");
  }
  bool all_unknown = ranking->count == 1 && !ranking->ranks[0].group->known;
  bool lacks_lines =
      (key == HCEN_BY_SITE || key == HCEN_BY_LINE || all_unknown) &&
      !hcen_series_is_stacks(view->snapshot.series) &&
      advice_on_source_lines(view->profile);
  bool lacks_names =
      !view->has_executable &&
      strcmp(hcen_profile_format(view->profile), "census") != 0 &&
      shows_bare_addresses(view);
  if (lacks_lines || lacks_names) putchar('\n');
  if (lacks_lines) {
    hcen_print(stdout, HCEN_DIM, "%s\n", advice_on_source_lines(view->profile));
  }
  if (lacks_names) {
    hcen_print(
        stdout, HCEN_DIM,
        "To name the bands that have only an address, add --exe PROGRAM.\n");
  }
}

int print_top_text(const top_view *view) {
  if (!view->snapshot.series) {
    puts("No samples.");
    return STATUS_DONE;
  }
  print_heading(view);
  if (!view->snapshot.series->key_count) return print_gauge(&view->snapshot);
  int status = view->whole_stacks ? print_stacks(view) : print_table(view);
  if (status == STATUS_DONE) print_advice(view);
  return status;
}

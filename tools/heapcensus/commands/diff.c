/* heapcensus diff: what changed between two runs, or two times of one. */
#include "lib/query/diff.h"

#include <string.h>

#include "lib/profile/naming.h"
#include "lib/profile/scaled.h"
#include "tools/heapcensus/cli/messages.h"
#include "tools/heapcensus/cli/selection.h"
#include "tools/heapcensus/io/output.h"
#include "tools/heapcensus/io/profiles.h"
#include "tools/heapcensus/views/advice.h"
#include "tools/heapcensus/views/rank_view.h"
#include "tools/heapcensus/views/total_changes.h"

static const char *const side_names[] = {"before", "after"};

static const hcen_value_column *ranking_column(const hcen_diff *diff) {
  const hcen_snapshot *after = &diff->snapshots[HCEN_AFTER];
  return &after->series->values[after->ranking_value];
}

static uint64_t scale_of(const hcen_diff *diff) {
  return diff->snapshots[HCEN_AFTER].scale;
}

static hcen_figure format_change(const hcen_diff *diff, uint64_t before,
                                 uint64_t after) {
  if (scale_of(diff) == 1 || before == after) {
    return hcen_format_change(before, after, ranking_column(diff)->unit);
  }
  hcen_figure change;
  snprintf(
      change.text, sizeof change.text, "%c%.30s", after > before ? '+' : '-',
      hcen_format_scaled(hcen_distance(before, after), scale_of(diff)).text);
  return change;
}

static uint64_t total_of(const hcen_diff *diff, hcen_side side) {
  const hcen_snapshot *snapshot = &diff->snapshots[side];
  return snapshot->totals[snapshot->ranking_value];
}

/* Where the code was, if an edit has moved it to another line; or else 0. */
static uint64_t former_line(const hcen_diff *diff, const hcen_change *change) {
  hcen_group_key key = diff->grouping.key;
  bool is_place =
      key == HCEN_BY_SITE || key == HCEN_BY_LINE || key == HCEN_BY_HOLDER;
  if (!is_place || !change->ranks[HCEN_BEFORE] || !change->ranks[HCEN_AFTER] ||
      !change->group->known) {
    return 0;
  }
  uint64_t line = hcen_identity_line(change->ranks[HCEN_BEFORE]->identity);
  return line == hcen_identity_line(change->ranks[HCEN_AFTER]->identity) ? 0
                                                                         : line;
}

static void write_row(hcen_json *json, const hcen_diff *diff,
                      const hcen_change *change) {
  hcen_json_begin_object(json, NULL);
  write_group(json, diff->grouping.key, hcen_change_rank(change), NULL);
  uint64_t line = former_line(diff, change);
  if (line) hcen_json_uint(json, "former_line", line);
  write_change(json, change->values);
  hcen_json_end_object(json);
}

static int print_json(const invocation *call, hcen_profile *const profiles[2],
                      const hcen_diff *diff, const total_changes *totals) {
  hcen_json json = begin_json();
  hcen_json_string(&json, "series", diff->snapshots[HCEN_AFTER].series->name);
  hcen_json_string(&json, "by", hcen_group_key_name(diff->grouping.key));
  hcen_json_string(&json, "value", ranking_column(diff)->name);
  for (size_t side = HCEN_BEFORE; side <= HCEN_AFTER; side++) {
    hcen_json_begin_object(&json, side_names[side]);
    hcen_json_string(&json, "file", hcen_profile_name(profiles[side]));
    write_snapshot(&json, &diff->snapshots[side]);
    hcen_json_end_object(&json);
  }
  hcen_json_change(&json, "change", total_of(diff, HCEN_BEFORE),
                   total_of(diff, HCEN_AFTER));
  write_total_changes(&json, totals);
  hcen_json_uint(&json, "row_count", diff->count);
  hcen_json_begin_array(&json, "rows");
  size_t shown = rows_to_show(call, diff->count);
  for (size_t i = 0; i < shown; i++) write_row(&json, diff, &diff->changes[i]);
  hcen_json_end_array(&json);
  return finish_json(&json);
}

static void print_heading(hcen_profile *const profiles[2],
                          const hcen_diff *diff) {
  const hcen_value_column *column = ranking_column(diff);
  for (size_t side = HCEN_BEFORE; side <= HCEN_AFTER; side++) {
    const hcen_snapshot *snapshot = &diff->snapshots[side];
    hcen_print(stdout, HCEN_BOLD, "%-8s", side_names[side]);
    print_amount(column, total_of(diff, (hcen_side)side), scale_of(diff));
    hcen_print(stdout, HCEN_PLAIN, " in %s of %s %s %s\n",
               snapshot->series->name, hcen_profile_name(profiles[side]),
               hcen_snapshot_is_level(snapshot) ? "at" : "up to",
               hcen_format_time(snapshot->time_ns).text);
  }
  uint64_t before = total_of(diff, HCEN_BEFORE);
  uint64_t after = total_of(diff, HCEN_AFTER);
  hcen_print(stdout, HCEN_BOLD, "%-8s", "change");
  hcen_print(stdout, style_of_change(before, after), "%s",
             format_change(diff, before, after).text);
  if (before && before != after) {
    printf(" (%s %s)",
           hcen_format_share(hcen_distance(before, after), before).text,
           after > before ? "more" : "less");
  }
  putchar('\n');
}

static void add_figures(hcen_table *table, const hcen_diff *diff,
                        const uint64_t values[2]) {
  const hcen_value_column *column = ranking_column(diff);
  uint64_t before = values[HCEN_BEFORE];
  uint64_t after = values[HCEN_AFTER];
  hcen_table_add_cell(table, style_of_change(before, after),
                      format_change(diff, before, after).text);
  hcen_table_add_cell(table, HCEN_PLAIN,
                      format_figure(column, before, scale_of(diff)).text);
  hcen_table_add_cell(table, HCEN_PLAIN,
                      format_figure(column, after, scale_of(diff)).text);
}

static void add_change(hcen_table *table, const hcen_diff *diff,
                       const hcen_change *change) {
  uint64_t line = former_line(diff, change);
  add_figures(table, diff, change->values);
  add_group_cells(table, diff->grouping.key, hcen_change_rank(change), NULL);
  hcen_table_add_cell(table, HCEN_DIM,
                      line ? hcen_format_count(line).text : NULL);
}

static void add_rest(hcen_table *table, const hcen_diff *diff, size_t shown) {
  uint64_t sums[2] = {0};
  for (size_t i = shown; i < diff->count; i++) {
    for (size_t side = HCEN_BEFORE; side <= HCEN_AFTER; side++) {
      sums[side] = hcen_sum(sums[side], diff->changes[i].values[side]);
    }
  }
  char label[64];
  snprintf(label, sizeof label, "(%s %s)",
           hcen_format_count(diff->count - shown).text,
           shown < diff->changed_count ? "more" : "unchanged");
  add_figures(table, diff, sums);
  add_group_cells(table, diff->grouping.key, NULL, label);
}

/* Unchanged rows are shown only if there is room for all of them. */
static int print_table(const invocation *call, const hcen_diff *diff) {
  size_t shown = rows_to_show(call, diff->count);
  if (shown < diff->count && shown > diff->changed_count) {
    shown = diff->changed_count;
  }
  hcen_table table = {0};
  add_value_column(&table, "change");
  add_value_column(&table, "before");
  add_value_column(&table, "after");
  add_group_columns(&table, diff->grouping.key);
  add_value_column(&table, "former line");
  for (size_t i = 0; i < shown; i++) {
    add_change(&table, diff, &diff->changes[i]);
  }
  if (shown < diff->count) add_rest(&table, diff, shown);
  putchar('\n');
  return finish_table(&table);
}

static void warn_of_poor_matches(hcen_profile *const profiles[2],
                                 const hcen_diff *diff) {
  if (profiles[HCEN_BEFORE] != profiles[HCEN_AFTER]) {
    hcen_warn_of_poor_matches(profiles, relay_warning, NULL);
  } else if (diff->snapshots[HCEN_BEFORE].frame_index ==
             diff->snapshots[HCEN_AFTER].frame_index) {
    print_warning("--from and --to choose the same frame");
  }
}

static int select_sides(const invocation *call, hcen_profile *const profiles[2],
                        hcen_selection selections[2]) {
  if (profiles[HCEN_BEFORE] != profiles[HCEN_AFTER]) {
    int status =
        read_selection(call, profiles[HCEN_BEFORE], &selections[HCEN_BEFORE]);
    if (status != STATUS_DONE) return status;
    return read_selection(call, profiles[HCEN_AFTER], &selections[HCEN_AFTER]);
  }
  selections[HCEN_BEFORE] =
      (hcen_selection){.series = flag_text(call, "series"),
                       .value = flag_text(call, "value"),
                       .at = HCEN_AT_FIRST};
  selections[HCEN_AFTER] = (hcen_selection){.at = HCEN_AT_LAST};
  /* What happens between two markers may well fall between two frames. */
  int status = read_moment(call, "from", HCEN_AT_OR_BEFORE,
                           profiles[HCEN_BEFORE], &selections[HCEN_BEFORE]);
  if (status != STATUS_DONE) return status;
  return read_moment(call, "to", HCEN_AT_OR_AFTER, profiles[HCEN_AFTER],
                     &selections[HCEN_AFTER]);
}

static int print_diff(const invocation *call, hcen_profile *const profiles[2],
                      const hcen_selection selections[2],
                      const hcen_diff *diff) {
  warn_of_poor_matches(profiles, diff);
  total_changes totals;
  find_total_changes(profiles, selections, diff, &totals);
  if (flag_given(call, "json"))
    return print_json(call, profiles, diff, &totals);
  print_heading(profiles, diff);
  bool is_gauge = !diff->snapshots[HCEN_AFTER].series->key_count;
  int status = is_gauge ? STATUS_DONE : print_table(call, diff);
  if (diff->grouping.pools_addresses) {
    putchar('\n');
    hcen_print(stdout, HCEN_DIM,
               "(no name): bands with only an address cannot be matched.\n");
  }
  if (status == STATUS_DONE) status = print_total_changes(&totals);
  print_inexactness(diff->snapshots[HCEN_BEFORE].flags |
                    diff->snapshots[HCEN_AFTER].flags);
  return status;
}

static int compare(const invocation *call, hcen_profile *before,
                   hcen_profile *after) {
  hcen_profile *const profiles[2] = {before, after};
  hcen_selection selections[2];
  if (select_sides(call, profiles, selections) != STATUS_DONE) {
    return STATUS_ERROR;
  }
  hcen_group_key key = read_group_key(call, &selections[HCEN_BEFORE]);
  hcen_diff diff;
  hcen_error error;
  int status =
      hcen_take_diff(profiles, selections, key, &diff, &error) == HCEN_OK
          ? print_diff(call, profiles, selections, &diff)
          : fail_with(&error);
  hcen_diff_free(&diff);
  return status;
}

static int compare_within(const invocation *call, hcen_profile *profile) {
  hcen_profile *pair[2] = {profile};
  if (split_two_counts(pair) != STATUS_DONE) return STATUS_ERROR;
  if (!pair[1]) return compare(call, profile, profile);
  return close_profile(call, pair[0], compare(call, pair[0], pair[1]));
}

static int compare_with_second(const invocation *call, hcen_profile *before) {
  if (call->operand_count == 1) return compare_within(call, before);
  hcen_profile *after = open_profile(call, call->operands[1]);
  if (!after) return STATUS_ERROR;
  return close_profile(call, after, compare(call, before, after));
}

static int run_diff(const invocation *call) {
  if (call->operand_count == 1 && flag_given(call, "at")) {
    return fail_usage(
        call->command,
        "with one file, --from and --to choose the two frames, not --at");
  }
  return with_profile(call, compare_with_second);
}

static const flag flags[] = {BY_FLAG,   TIME_FLAGS,    SERIES_FLAGS, LIMIT_FLAG,
                             JSON_FLAG, PROFILE_FLAGS, {0}};

const command diff_command = {
    .name = "diff",
    .summary = "show what changed between two runs, or two times of one",
    .operands = "FILE [FILE]",
    .description =
        "With two files, compares their peaks, or the frames that --at,\n"
        "--from and --to choose in each. Buckets are matched by name and\n"
        "source line, not by address, and lines that an edit has moved are\n"
        "followed.\n"
        "\n"
        "With one file, compares the frame at --from (by default the first)\n"
        "with the frame at --to (by default the last). For markers, those\n"
        "are the frames just outside them.\n",
    .examples =
        "heapcensus diff before.census after.census\n"
        "heapcensus diff before.census after.census --by module --at last\n"
        "heapcensus diff run.census --from 10 --to peak\n"
        "heapcensus diff run.census --from 'flush#1' --to 'flush#5'\n",
    .flags = flags,
    .least_operands = 1,
    .most_operands = 2,
    .run = run_diff,
};

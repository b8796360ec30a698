/* heapcensus info: the job, its series and its markers. */
#include <inttypes.h>
#include <string.h>

#include "lib/findings/resident.h"
#include "lib/profile/provenance_json.h"
#include "lib/query/overview.h"
#include "lib/text/units.h"
#include "tools/heapcensus/cli/messages.h"
#include "tools/heapcensus/io/output.h"
#include "tools/heapcensus/io/profiles.h"
#include "tools/heapcensus/views/advice.h"
#include "tools/heapcensus/views/rank_view.h"

enum { MARKERS_IN_TEXT = 20, MARKERS_IN_JSON = 10000, LONGEST_FACT = 256 };

static void write_value(hcen_json *json, const hcen_series_overview *entry,
                        size_t i) {
  static const char *const kinds[] = {[HCEN_LEVEL] = "level",
                                      [HCEN_DELTA] = "delta",
                                      [HCEN_CUMULATIVE] = "cumulative"};
  const hcen_value_column *column = &entry->series->values[i];
  bool is_level = column->kind == HCEN_LEVEL;
  hcen_json_begin_object(json, NULL);
  hcen_json_string(json, "name", column->name);
  hcen_json_string(json, "unit", column->unit);
  hcen_json_string(
      json, "kind",
      column->kind < HCEN_COUNT_OF(kinds) ? kinds[column->kind] : NULL);
  hcen_json_uint(json, is_level ? "peak" : "total", entry->figures[i]);
  if (is_level) hcen_json_seconds(json, "peak_time", entry->peak_ns[i]);
  hcen_json_end_object(json);
}

static void write_series(hcen_json *json, const hcen_series_overview *entry) {
  hcen_json_begin_object(json, NULL);
  hcen_json_string(json, "name", entry->series->name);
  hcen_json_uint(json, "frames", entry->frames);
  hcen_json_uint(json, "buckets", hcen_catalog_bucket_count(entry->series));
  hcen_json_seconds(json, "first_time", entry->first_ns);
  hcen_json_seconds(json, "last_time", entry->last_ns);
  hcen_json_seconds(json, "cost", entry->cost_ns);
  hcen_json_uint(json, "flagged_frames", entry->flagged_frames);
  hcen_json_flags(json, entry->flags);
  hcen_json_begin_array(json, "values");
  for (size_t i = 0; i < entry->series->value_count; i++) {
    write_value(json, entry, i);
  }
  hcen_json_end_array(json);
  hcen_json_end_object(json);
}

static void write_markers(hcen_json *json, const char *count_key,
                          const char *key, const hcen_marker_list *list) {
  hcen_json_uint(json, count_key, list->seen);
  hcen_json_begin_array(json, key);
  for (size_t i = 0; i < list->count; i++) {
    hcen_json_begin_object(json, NULL);
    hcen_json_seconds(json, "time", list->items[i].time_ns);
    hcen_json_string(json, "text", list->items[i].text);
    hcen_json_end_object(json);
  }
  hcen_json_end_array(json);
}

static void write_notes(hcen_json *json, const hcen_profile *profile) {
  size_t count;
  const hcen_field *notes = hcen_profile_notes(profile, &count);
  hcen_json_begin_object(json, "notes");
  for (size_t i = 0; i < count; i++) {
    hcen_json_string(json, notes[i].key, notes[i].value);
  }
  hcen_json_end_object(json);
}

static void write_coverage(hcen_json *json, const hcen_profile *profile) {
  hcen_coverage coverage = hcen_count_coverage(hcen_profile_catalog(profile));
  hcen_json_begin_object(json, "provenance");
  hcen_json_uint(json, "found", coverage.by_lookup[HCEN_FOUND]);
  hcen_json_uint(json, "missing", coverage.by_lookup[HCEN_MISSING]);
  hcen_json_uint(json, "no_map", coverage.by_lookup[HCEN_NO_MAP]);
  hcen_json_uint(json, "with_line", coverage.with_line);
  hcen_json_end_object(json);
}

static int print_json(const hcen_profile *profile,
                      const hcen_overview *overview,
                      const hcen_resident *resident) {
  hcen_json json = begin_json();
  hcen_json_string(&json, "format", hcen_profile_format(profile));
  hcen_json_string(&json, "job", hcen_profile_note(profile, "job"));
  hcen_json_string(&json, "runtime", hcen_profile_note(profile, "runtime"));
  hcen_json_bool(&json, "finished", !hcen_profile_stops_early(profile));
  hcen_json_bool(&json, "damaged", hcen_profile_damaged(profile));
  hcen_json_seconds(&json, "duration", overview->end_ns);
  write_notes(&json, profile);
  write_coverage(&json, profile);
  hcen_json_begin_array(&json, "series");
  for (size_t i = 0; i < overview->series_count; i++) {
    if (overview->series[i].series) write_series(&json, &overview->series[i]);
  }
  hcen_json_end_array(&json);
  hcen_resident_write_json(&json, "resident", resident);
  write_markers(&json, "marker_count", "markers", &overview->markers);
  write_markers(&json, "message_count", "messages", &overview->messages);
  return finish_json(&json);
}

static void add_fact(hcen_table *table, const char *key, const char *value) {
  hcen_table_add_cell(table, HCEN_BOLD, key);
  hcen_table_add_cell(table, HCEN_PLAIN, value);
}

/* A note such as interval_ns is shown as a duration. */
static void add_note(hcen_table *table, const hcen_field *note) {
  static const char suffix[] = "_ns";
  const char *end = strrchr(note->key, '_');
  uint64_t nanoseconds;
  if (!end || strcmp(end, suffix) != 0 ||
      !hcen_parse_count(note->value, &nanoseconds)) {
    add_fact(table, note->key, note->value);
    return;
  }
  char key[LONGEST_FACT];
  snprintf(key, sizeof key, "%.*s", (int)(end - note->key), note->key);
  add_fact(table, key, hcen_format_duration(nanoseconds).text);
}

static void add_coverage(hcen_table *table, const hcen_profile *profile) {
  hcen_coverage coverage = hcen_count_coverage(hcen_profile_catalog(profile));
  size_t total = coverage.by_lookup[HCEN_FOUND] +
                 coverage.by_lookup[HCEN_MISSING] +
                 coverage.by_lookup[HCEN_NO_MAP];
  char text[LONGEST_FACT];
  if (total == 0) return;
  if (coverage.with_line) {
    snprintf(text, sizeof text, "known for %s of %s identities",
             hcen_format_count(coverage.with_line).text,
             hcen_format_count(total).text);
  } else {
    const char *advice = advice_on_source_lines(profile);
    snprintf(text, sizeof text, "none%s%s", advice ? ". " : "",
             advice ? advice : "");
  }
  add_fact(table, "source lines", text);
}

static int print_facts(const hcen_profile *profile,
                       const hcen_overview *overview) {
  hcen_table table = {.keeps_whole_cells = true};
  hcen_table_add_column(&table, "", HCEN_LEFT);
  hcen_table_add_column(&table, "", HCEN_LEFT);
  add_fact(&table, "format", hcen_profile_format(profile));
  size_t count;
  const hcen_field *notes = hcen_profile_notes(profile, &count);
  for (size_t i = 0; i < count; i++) add_note(&table, &notes[i]);
  add_fact(&table, "duration", hcen_format_duration(overview->end_ns).text);
  add_fact(&table, "finished",
           hcen_profile_stops_early(profile)
               ? "no: the run was killed or is still going, or the file is cut"
               : "yes");
  if (hcen_profile_starts_late(profile)) {
    add_fact(&table, "start", "gone: earlier files were rotated away");
  }
  if (hcen_profile_damaged(profile)) {
    add_fact(&table, "damaged", "yes: some of the file was skipped");
  }
  add_coverage(&table, profile);
  return finish_table(&table);
}

static void print_series(const hcen_series_overview *entry, uint64_t scale) {
  const hcen_series_info *series = entry->series;
  size_t buckets = hcen_catalog_bucket_count(series);
  putchar('\n');
  hcen_print(stdout, HCEN_BOLD, "%s", series->name);
  printf(": %s frame%s from %s to %s", hcen_format_count(entry->frames).text,
         hcen_plural(entry->frames), hcen_format_time(entry->first_ns).text,
         hcen_format_time(entry->last_ns).text);
  if (series->key_count) {
    printf(", %s bucket%s", hcen_format_count(buckets).text,
           hcen_plural(buckets));
  }
  if (series->key_count && entry->cost_ns) {
    printf(", taken in %s", hcen_format_duration(entry->cost_ns).text);
  }
  putchar('\n');
  /* The resident table has the parts, at one time. */
  size_t shown = strcmp(series->name, "process") == 0 ? 1 : series->value_count;
  for (size_t i = 0; i < shown; i++) {
    bool is_level = series->values[i].kind == HCEN_LEVEL;
    fputs(is_level ? "  peak   " : "  total  ", stdout);
    print_amount(&series->values[i], entry->figures[i], scale);
    if (is_level) printf(" at %s", hcen_format_time(entry->peak_ns[i]).text);
    putchar('\n');
  }
  if (!entry->flagged_frames) return;
  hcen_print(stdout, HCEN_YELLOW, "  %s frame%s not exact\n",
             hcen_format_count(entry->flagged_frames).text,
             entry->flagged_frames == 1 ? " is" : "s are");
}

static void print_markers(const char *title, const hcen_marker_list *list) {
  if (!list->count) return;
  putchar('\n');
  hcen_print(stdout, HCEN_BOLD, "%s", title);
  printf(": %s\n", hcen_format_count(list->seen).text);
  int width =
      (int)strlen(hcen_format_time(list->items[list->count - 1].time_ns).text);
  for (size_t i = 0; i < list->count; i++) {
    hcen_print(stdout, HCEN_PLAIN, "  %*s  %s\n", width,
               hcen_format_time(list->items[i].time_ns).text,
               list->items[i].text);
  }
  if (list->count == list->seen) return;
  hcen_print(stdout, HCEN_DIM, "  (%s more; --all lists them)\n",
             hcen_format_count(list->seen - list->count).text);
}

static int print_text(const hcen_profile *profile,
                      const hcen_overview *overview,
                      const hcen_resident *resident) {
  int status = print_facts(profile, overview);
  unsigned flags = 0;
  for (size_t i = 0; i < overview->series_count; i++) {
    if (overview->series[i].series) {
      print_series(&overview->series[i], hcen_profile_scale(profile));
    }
    flags |= overview->series[i].flags;
  }
  if (!overview->series_count) puts("\nNo frames.");
  if (resident->frames) putchar('\n');
  if (!hcen_resident_print(stdout, resident)) status = fail_memory();
  print_markers("markers", &overview->markers);
  print_markers("messages", &overview->messages);
  print_inexactness(flags);
  return status;
}

static int show_info(const invocation *call, hcen_profile *profile) {
  bool as_json = flag_given(call, "json");
  size_t limit = as_json ? MARKERS_IN_JSON : MARKERS_IN_TEXT;
  hcen_overview overview;
  hcen_resident resident = {0};
  hcen_error error;
  int status;
  if (hcen_take_overview(profile, flag_given(call, "all") ? 0 : limit,
                         &overview, &error) != HCEN_OK ||
      (hcen_catalog_find_series(hcen_profile_catalog(profile), "process") &&
       hcen_measure_resident(profile, NULL, &resident, &error) != HCEN_OK)) {
    status = fail_with(&error);
  } else {
    status = as_json ? print_json(profile, &overview, &resident)
                     : print_text(profile, &overview, &resident);
  }
  hcen_overview_free(&overview);
  return status;
}

static int run_info(const invocation *call) {
  return with_profile(call, show_info);
}

static const flag flags[] = {
    {"all", FLAG_SWITCH, NULL,
     "list every marker and message, not only the earliest", 0},
    JSON_FLAG,
    PROFILE_FLAGS,
    {0}};

const command info_command = {
    .name = "info",
    .summary = "describe a profile: job, series, frames, markers",
    .operands = "FILE",
    .description =
        "Shows the job, whether the run finished, each series with its\n"
        "frames and peaks, and the markers and messages in time order.\n",
    .examples =
        "heapcensus info run.census\n"
        "heapcensus info Main.eventlog.gz --json\n",
    .flags = flags,
    .least_operands = 1,
    .most_operands = 1,
    .run = run_info,
};

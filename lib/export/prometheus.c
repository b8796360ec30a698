/* The latest gauges and the largest buckets in Prometheus's text format. The
 * textfile collector refuses timestamps, and samples that two files share. */
#include <inttypes.h>
#include <string.h>

#include "lib/base/error.h"
#include "lib/export/export.h"
#include "lib/profile/naming.h"
#include "lib/query/ranking.h"
#include "lib/text/escape.h"
#include "lib/text/units.h"

/* Each label value is a time series in the server, so there are few. */
enum { MOST_BUCKETS = 20 };

typedef struct metrics {
  hcen_profile *profile;
  hcen_buffer text, escaped;
  char family[128];
  uint64_t latest_ns;
} metrics;

static void begin_family(metrics *out, const char *name, const char *type,
                         const char *help) {
  snprintf(out->family, sizeof out->family, "heapcensus_%s", name);
  hcen_buffer_printf(&out->text, "# HELP %s %s\n# TYPE %s %s\n", out->family,
                     help, out->family, type);
}

static void append_label(metrics *out, const char *key, const char *value) {
  hcen_buffer_truncate(&out->escaped, 0);
  hcen_append_escaped(&out->escaped, value);
  hcen_buffer_printf(&out->text, "%s=\"", key);
  for (const char *at = hcen_buffer_text(&out->escaped); *at; at++) {
    if (*at == '"' || *at == '\\') hcen_buffer_append_text(&out->text, "\\");
    hcen_buffer_append(&out->text, at, 1);
  }
  hcen_buffer_append_text(&out->text, "\"");
  out->text.failed |= out->escaped.failed;
}

/* `labels` has keys and values by turns, up to a NULL key. */
static void begin_sample(metrics *out, const char *const *labels) {
  hcen_buffer_printf(&out->text, "%s{", out->family);
  append_label(out, "profile", basename(hcen_profile_name(out->profile)));
  for (; *labels; labels += 2) {
    if (!labels[1]) continue;
    hcen_buffer_append_text(&out->text, ",");
    append_label(out, labels[0], labels[1]);
  }
  hcen_buffer_append_text(&out->text, "} ");
}

/* `key` may be NULL. */
static void add_sample(metrics *out, const char *key, const char *label,
                       uint64_t value) {
  begin_sample(out, (const char *const[]){key, label, NULL});
  hcen_buffer_printf(&out->text, "%" PRIu64 "\n", value);
}

static void add_gauge(metrics *out, const char *name, const char *help,
                      uint64_t value) {
  begin_family(out, name, "gauge", help);
  add_sample(out, NULL, NULL, value);
}

static bool add_process(metrics *out, const hcen_snapshot *frame) {
  const hcen_series_info *series = frame->series;
  add_gauge(out, "resident_bytes", "Resident size of the process.",
            frame->totals[frame->ranking_value]);
  begin_family(out, "resident_part_bytes", "gauge",
               "Parts that add up to the resident size.");
  for (size_t i = 0; i < series->value_count; i++) {
    if (i == frame->ranking_value) continue;
    add_sample(out, "part", series->values[i].name, frame->totals[i]);
  }
  return true;
}

static bool add_collector(metrics *out, const hcen_snapshot *frame) {
  static const char *const families[][4] = {
      {"live_bytes", "gc_live_bytes", "gauge",
       "What the collector found alive."},
      {"heap_bytes", "gc_heap_bytes", "gauge", "What the collector has taken."},
      {"allocated_bytes", "gc_allocated_bytes_total", "counter",
       "Allocated since the run began."}};
  for (size_t i = 0; i < HCEN_COUNT_OF(families); i++) {
    size_t value = hcen_find_value(frame->series, families[i][0]);
    if (value == frame->series->value_count) continue;
    begin_family(out, families[i][1], families[i][2], families[i][3]);
    add_sample(out, NULL, NULL, frame->totals[value]);
  }
  return true;
}

static bool add_largest(metrics *out, const hcen_snapshot *frame,
                        hcen_group_key key, const char *name,
                        const char *help) {
  hcen_grouping grouping = {.key = key};
  hcen_ranking ranking;
  bool ranked =
      hcen_rank_snapshot(frame, &grouping, HCEN_RANK_BUCKETS, &ranking);
  begin_family(out, name, "gauge", help);
  for (size_t i = 0; ranked && i < ranking.count && i < MOST_BUCKETS; i++) {
    const hcen_rank *rank = &ranking.ranks[i];
    add_sample(out, "name", rank->group->label,
               rank->values[frame->ranking_value]);
  }
  hcen_ranking_free(&ranking);
  hcen_grouping_free(&grouping);
  return ranked;
}

static bool add_heap(metrics *out, const hcen_snapshot *frame) {
  add_gauge(out, "heap_bytes", "The heap at the latest census.",
            frame->totals[frame->ranking_value]);
  return add_largest(out, frame, HCEN_BY_SITE, "heap_top_bytes",
                     "The largest buckets of the latest census.");
}

static bool add_holders(metrics *out, const hcen_snapshot *frame) {
  return add_largest(out, frame, HCEN_BY_HOLDER, "holder_top_bytes",
                     "The largest holders of the latest trace.");
}

static bool add_waste(metrics *out, const hcen_snapshot *frame) {
  add_gauge(out, "waste_bytes", "Kept in memory but not used.",
            frame->totals[frame->ranking_value]);
  return true;
}

static hcen_status add_latest_frames(metrics *out, hcen_error *error) {
  static const struct {
    const char *series;
    bool (*add)(metrics *out, const hcen_snapshot *frame);
  } sources[] = {{"process", add_process},
                 {"gc", add_collector},
                 {"heap", add_heap},
                 {"holders", add_holders},
                 {"waste", add_waste}};
  hcen_status status = hcen_profile_scan(out->profile, error);
  for (size_t i = 0; status == HCEN_OK && i < HCEN_COUNT_OF(sources); i++) {
    const hcen_series_info *series = hcen_catalog_find_series(
        hcen_profile_catalog(out->profile), sources[i].series);
    if (!series || !hcen_catalog_bucket_count(series)) continue;
    hcen_selection latest = {.series = series->name, .at = HCEN_AT_LAST};
    hcen_snapshot frame;
    status = hcen_take_snapshot(out->profile, &latest, &frame, error);
    if (status == HCEN_OK && !sources[i].add(out, &frame)) {
      status = hcen_fail_memory(error);
    }
    if (frame.time_ns > out->latest_ns) out->latest_ns = frame.time_ns;
    hcen_snapshot_free(&frame);
  }
  return status;
}

static void add_run(metrics *out) {
  const hcen_profile *profile = out->profile;
  const char *note = hcen_profile_note(profile, "memory_limit_bytes");
  uint64_t limit;
  if (note && hcen_parse_count(note, &limit)) {
    add_gauge(out, "memory_limit_bytes", "The limit of the cgroup.", limit);
  }
  begin_family(out, "recorded_seconds", "gauge",
               "Time from the start of the run to its latest frame.");
  begin_sample(out, (const char *const[]){NULL});
  hcen_append_seconds(&out->text, out->latest_ns);
  hcen_buffer_append_text(&out->text, "\n");
  begin_family(out, "run_info", "gauge", "What was recorded.");
  begin_sample(out, (const char *const[]){
                        "program", hcen_profile_note(profile, "job"), "runtime",
                        hcen_profile_note(profile, "runtime"), NULL});
  hcen_buffer_append_text(&out->text, "1\n");
}

static hcen_status write_metrics(hcen_profile *profile,
                                 const hcen_selection *selection, FILE *file,
                                 hcen_error *error) {
  (void)selection;
  metrics out = {.profile = profile};
  hcen_status status = add_latest_frames(&out, error);
  add_run(&out);
  if (status == HCEN_OK && out.text.failed) status = hcen_fail_memory(error);
  if (status == HCEN_OK) fwrite(out.text.bytes, 1, out.text.length, file);
  hcen_buffer_free(&out.text);
  hcen_buffer_free(&out.escaped);
  return status;
}

const hcen_exporter hcen_prometheus_exporter = {.name = "prometheus",
                                                .write = write_metrics};

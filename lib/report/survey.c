#include "lib/report/survey.h"

#include <stdlib.h>
#include <string.h>

#include "lib/base/error.h"
#include "lib/findings/findings_output.h"
#include "lib/profile/naming.h"
#include "lib/profile/snapshot.h"
#include "lib/report/labels.h"

enum { MAX_WARNINGS = 10, MAX_MARKERS = 4000, MAX_GAUGE_POINTS = 2048 };

static const char *const gauge_names[] = {"live_bytes", "block_bytes",
                                          "heap_bytes"};
#define GAUGE_COUNT HCEN_COUNT_OF(gauge_names)

/* The start of a list that may be very long, as JSON without its brackets. */
typedef struct short_list {
  hcen_json items;
  uint64_t count; /* Of the whole list. */
} short_list;

typedef struct first_pass {
  hcen_survey *survey;
  hcen_timeline *gauges[GAUGE_COUNT];
  short_list warnings, messages;
} first_pass;

static void write_marker(hcen_json *json, uint64_t time_ns, const char *text) {
  hcen_json_begin_object(json, NULL);
  hcen_json_seconds(json, "time", time_ns);
  hcen_write_label(json, "text", text);
  hcen_json_end_object(json);
}

static bool add_to_timeline(hcen_timeline **timeline, const hcen_frame *frame,
                            size_t value, size_t max_columns) {
  hcen_timeline_options options = {.value = value, .max_columns = max_columns};
  if (!*timeline) *timeline = hcen_timeline_new(&options);
  return *timeline && hcen_timeline_add(*timeline, frame);
}

/* Zero means that the runtime has not measured it yet. */
static bool add_gauges(first_pass *pass, const hcen_frame *frame) {
  for (size_t i = 0; i < GAUGE_COUNT; i++) {
    size_t value = hcen_find_value(frame->series, gauge_names[i]);
    if (value < frame->series->value_count && hcen_frame_total(frame, value) &&
        !add_to_timeline(&pass->gauges[i], frame, value, MAX_GAUGE_POINTS))
      return false;
  }
  return true;
}

static bool add_frame(first_pass *pass, const hcen_frame *frame) {
  const hcen_series_info *series = frame->series;
  pass->survey->frames[series->index]++;
  if (!series->value_count) return true;
  if (strcmp(series->name, "gc") == 0) return add_gauges(pass, frame);
  if (strcmp(series->name, "heap") != 0) return true;
  pass->survey->heap = series;
  return add_to_timeline(&pass->survey->heap_buckets, frame,
                         hcen_main_value(series), 1);
}

static hcen_status visit(void *context, const hcen_event *event,
                         hcen_error *error) {
  first_pass *pass = context;
  bool is_warning =
      event->kind == HCEN_EVENT_WARNING || event->kind == HCEN_EVENT_DAMAGE;
  if (is_warning && pass->warnings.count++ < MAX_WARNINGS)
    hcen_json_string(&pass->warnings.items, NULL, event->text);
  if (event->kind == HCEN_EVENT_MESSAGE && pass->messages.count++ < MAX_MARKERS)
    write_marker(&pass->messages.items, event->time_ns, event->text);
  bool added = event->kind != HCEN_EVENT_FRAME || add_frame(pass, event->frame);
  return added ? HCEN_OK : hcen_fail_memory(error);
}

static bool write_short_list(hcen_json *json, const char *key,
                             short_list *list) {
  hcen_json_begin_object(json, key);
  hcen_json_uint(json, "count", list->count);
  hcen_json_begin_array(json, "items");
  hcen_json_raw(json, NULL, hcen_buffer_text(&list->items.text));
  hcen_json_end_array(json);
  hcen_json_end_object(json);
  return !list->items.text.failed;
}

static void write_markers(hcen_json *json, const hcen_profile *profile) {
  size_t count;
  const hcen_profile_marker *markers = hcen_profile_markers(profile, &count);
  size_t stride = (count + MAX_MARKERS - 1) / MAX_MARKERS;
  hcen_json_begin_object(json, "markers");
  hcen_json_uint(json, "count", count);
  hcen_json_begin_array(json, "items");
  for (size_t i = 0; i < count; i += stride)
    write_marker(json, markers[i].time_ns, markers[i].text);
  hcen_json_end_array(json);
  hcen_json_end_object(json);
}

static void write_gauge(hcen_json *json, const char *name,
                        const hcen_timeline *gauge) {
  size_t count = hcen_timeline_column_count(gauge);
  hcen_json_begin_object(json, NULL);
  hcen_json_string(json, "name", name);
  hcen_json_begin_array(json, "times");
  for (size_t i = 0; i < count; i++)
    hcen_json_seconds(json, NULL, hcen_timeline_column_at(gauge, i)->sample_ns);
  hcen_json_end_array(json);
  hcen_json_begin_array(json, "values");
  for (size_t i = 0; i < count; i++)
    hcen_json_uint(json, NULL, hcen_timeline_column_at(gauge, i)->total.high);
  hcen_json_end_array(json);
  hcen_json_end_object(json);
}

static void write_gauges(hcen_json *json, const first_pass *pass) {
  hcen_json_begin_array(json, "gauges");
  for (size_t i = 0; i < GAUGE_COUNT; i++) {
    if (pass->gauges[i]) write_gauge(json, gauge_names[i], pass->gauges[i]);
  }
  hcen_json_end_array(json);
}

static void write_series(hcen_json *json, const hcen_catalog *catalog,
                         const hcen_survey *survey) {
  hcen_json_begin_array(json, "series");
  for (size_t i = 0; i < hcen_catalog_series_count(catalog); i++) {
    const hcen_series_info *series = hcen_catalog_series_at(catalog, i);
    if (!survey->frames[i]) continue;
    hcen_json_begin_object(json, NULL);
    hcen_json_string(json, "name", series->name);
    hcen_json_uint(json, "frames", survey->frames[i]);
    hcen_json_uint(json, "buckets",
                   series->key_count ? hcen_catalog_bucket_count(series) : 0);
    hcen_json_end_object(json);
  }
  hcen_json_end_array(json);
}

static void write_job(hcen_json *json, const hcen_profile *profile) {
  size_t count;
  const hcen_field *notes = hcen_profile_notes(profile, &count);
  hcen_json_string(json, "file", hcen_profile_name(profile));
  hcen_json_string(json, "format", hcen_profile_format(profile));
  hcen_json_string(json, "writer", "heapcensus " HCEN_VERSION);
  hcen_json_bool(json, "stopsEarly", hcen_profile_stops_early(profile));
  hcen_json_begin_object(json, "notes");
  for (size_t i = 0; i < count; i++)
    hcen_json_string(json, notes[i].key, notes[i].value);
  hcen_json_end_object(json);
}

static hcen_status write_findings(hcen_json *json, hcen_profile *profile,
                                  const hcen_request *request,
                                  hcen_error *error) {
  hcen_findings *findings;
  hcen_status status = hcen_find(profile, request, &findings, error);
  if (status == HCEN_OK) hcen_findings_write_json(json, "findings", findings);
  hcen_findings_free(findings);
  return status;
}

static bool write_members(hcen_json *json, const hcen_profile *profile,
                          first_pass *pass) {
  write_job(json, profile);
  write_series(json, hcen_profile_catalog(profile), pass->survey);
  write_markers(json, profile);
  write_gauges(json, pass);
  return write_short_list(json, "warnings", &pass->warnings) &&
         write_short_list(json, "messages", &pass->messages);
}

hcen_status hcen_write_survey(hcen_json *json, hcen_profile *profile,
                              const hcen_request *options, hcen_survey *survey,
                              hcen_error *error) {
  *survey = (hcen_survey){0};
  first_pass pass = {.survey = survey,
                     .warnings.items.in_script = true,
                     .messages.items.in_script = true};
  hcen_profile_keep_markers(profile);
  hcen_status status = hcen_profile_read(profile, visit, &pass, error);
  if (status == HCEN_OK && !write_members(json, profile, &pass))
    status = hcen_fail_memory(error);
  if (status == HCEN_OK) status = write_findings(json, profile, options, error);
  for (size_t i = 0; i < GAUGE_COUNT; i++) hcen_timeline_free(pass.gauges[i]);
  hcen_buffer_free(&pass.warnings.items.text);
  hcen_buffer_free(&pass.messages.items.text);
  return status;
}

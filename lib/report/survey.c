#include "lib/report/survey.h"

#include <stdlib.h>
#include <string.h>

#include "lib/base/error.h"
#include "lib/findings/resident.h"
#include "lib/profile/naming.h"
#include "lib/profile/snapshot.h"
#include "lib/report/history.h"
#include "lib/report/labels.h"

enum {
  MAX_WARNINGS = 10,
  MAX_MARKERS = 4000,
  MAX_GAUGE_POINTS = 2048,
  MAX_RESIDENT_POINTS = 1024
};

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
  hcen_timeline *resident; /* A band for each part. */
  short_list warnings, messages;
  hcen_marker_list markers; /* One in each `marker_stride`. */
  uint64_t marker_count, marker_stride;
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

static bool add_resident(first_pass *pass, const hcen_frame *frame,
                         const hcen_resident_frame *resident) {
  hcen_timeline_options options = {.max_columns = MAX_RESIDENT_POINTS};
  if (!pass->resident) pass->resident = hcen_timeline_new(&options);
  return pass->resident &&
         hcen_timeline_add_bands(pass->resident, frame, resident->bytes,
                                 resident->parts, HCEN_PART_COUNT);
}

static bool add_frame(first_pass *pass, const hcen_frame *frame) {
  const hcen_series_info *series = frame->series;
  pass->survey->sizes[series->index].frames++;
  pass->survey->sizes[series->index].rows += frame->row_count;
  if (!series->value_count) return true;
  hcen_resident_frame resident;
  if (hcen_read_resident_frame(frame, &resident))
    return add_resident(pass, frame, &resident);
  if (strcmp(series->name, "gc") == 0) return add_gauges(pass, frame);
  if (strcmp(series->name, "heap") != 0) return true;
  pass->survey->heap = series;
  return add_to_timeline(&pass->survey->heap_buckets, frame,
                         hcen_main_value(series), 1);
}

static bool add_marker(first_pass *pass, const hcen_event *event) {
  if (pass->markers.count == MAX_MARKERS &&
      pass->marker_count % pass->marker_stride == 0) {
    hcen_marker_list_halve(&pass->markers);
    pass->marker_stride *= 2;
  }
  return pass->marker_count++ % pass->marker_stride != 0 ||
         hcen_marker_list_add(&pass->markers, event);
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
  bool added = true;
  if (event->kind == HCEN_EVENT_MARKER) added = add_marker(pass, event);
  if (event->kind == HCEN_EVENT_FRAME) added = add_frame(pass, event->frame);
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

static void write_markers(hcen_json *json, first_pass *pass) {
  hcen_marker_list_sort(&pass->markers);
  const hcen_profile_marker *markers = pass->markers.items;
  hcen_json_begin_object(json, "markers");
  hcen_json_uint(json, "count", pass->marker_count);
  hcen_json_begin_array(json, "items");
  for (size_t i = 0; i < pass->markers.count; i++)
    write_marker(json, markers[i].time_ns, markers[i].text);
  hcen_json_end_array(json);
  hcen_json_end_object(json);
}

static void write_gauge(hcen_json *json, const char *name,
                        const hcen_timeline *gauge) {
  hcen_json_begin_object(json, NULL);
  hcen_json_string(json, "name", name);
  hcen_write_times(json, gauge);
  hcen_write_band(json, gauge, HCEN_ALL_BANDS);
  hcen_json_end_object(json);
}

static void write_resident(hcen_json *json, const hcen_timeline *resident) {
  hcen_json_begin_object(json, "resident");
  hcen_write_times(json, resident);
  hcen_json_begin_array(json, "parts");
  for (hcen_part part = 0; part < HCEN_PART_COUNT; part++) {
    hcen_json_begin_object(json, NULL);
    hcen_json_string(json, "key", hcen_part_names[part].column);
    hcen_json_string(json, "name", hcen_part_names[part].label);
    hcen_write_band(json, resident, part);
    hcen_json_end_object(json);
  }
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
    if (!survey->sizes[i].frames) continue;
    hcen_json_begin_object(json, NULL);
    hcen_json_string(json, "name", series->name);
    hcen_json_uint(json, "frames", survey->sizes[i].frames);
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

static bool write_members(hcen_json *json, const hcen_profile *profile,
                          first_pass *pass) {
  write_job(json, profile);
  write_series(json, hcen_profile_catalog(profile), pass->survey);
  write_markers(json, pass);
  write_gauges(json, pass);
  if (pass->resident) write_resident(json, pass->resident);
  return write_short_list(json, "warnings", &pass->warnings) &&
         write_short_list(json, "messages", &pass->messages);
}

hcen_status hcen_write_survey(hcen_json *json, hcen_profile *profile,
                              hcen_survey *survey, hcen_error *error) {
  *survey = (hcen_survey){0};
  first_pass pass = {.survey = survey,
                     .marker_stride = 1,
                     .warnings.items.in_script = true,
                     .messages.items.in_script = true};
  hcen_status status = hcen_profile_read(profile, visit, &pass, error);
  if (status == HCEN_OK && !write_members(json, profile, &pass))
    status = hcen_fail_memory(error);
  hcen_timeline_free(pass.resident);
  hcen_marker_list_free(&pass.markers);
  for (size_t i = 0; i < GAUGE_COUNT; i++) hcen_timeline_free(pass.gauges[i]);
  hcen_buffer_free(&pass.warnings.items.text);
  hcen_buffer_free(&pass.messages.items.text);
  return status;
}

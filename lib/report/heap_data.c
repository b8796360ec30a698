/* A page has no room for every band at every time. So there are two timelines:
 * a detailed one of the rows that are likely to be drawn, and a coarse overview
 * of all rows, which also has their exact statistics. */
#include "lib/report/heap_data.h"

#include <stdlib.h>

#include "lib/base/error.h"
#include "lib/findings/shape.h"
#include "lib/profile/snapshot.h"
#include "lib/read/catalog.h"
#include "lib/report/history.h"
#include "lib/report/labels.h"
#include "lib/report/regrouping.h"

enum {
  MAX_MEASURES = 2,
  MAX_COLUMNS = 1024,
  MAX_OUTLINE_COLUMNS = 256,
  MAX_ROWS_WITH_FACTS = 8000,
  /* These three are shared among the measures. */
  DETAIL_CELLS = 4 << 20,
  OVERVIEW_CELLS = 2 << 20,
  DETAIL_BYTES = 5 << 19
};

typedef struct measure {
  size_t value;
  hcen_timeline *detail; /* Its bands are the first of `prominent`. */
  hcen_timeline *overview;
} measure;

typedef struct heap_data {
  const hcen_series_info *series;
  hcen_regrouping regrouping;
  size_t *prominent;    /* All rows. */
  size_t *place_of_row; /* In `prominent`. */
  size_t detail_count;
  uint64_t *rows, *detail_rows; /* Of the frame at hand. */
  measure measures[MAX_MEASURES];
  size_t measure_count;
} heap_data;

static void free_heap_data(heap_data *heap) {
  for (size_t i = 0; i < heap->measure_count; i++) {
    hcen_timeline_free(heap->measures[i].detail);
    hcen_timeline_free(heap->measures[i].overview);
  }
  hcen_regrouping_free(&heap->regrouping);
  free(heap->prominent);
  free(heap->place_of_row);
  free(heap->rows);
  free(heap->detail_rows);
}

static void choose_measures(heap_data *heap) {
  size_t main_value = hcen_main_value(heap->series);
  heap->measures[heap->measure_count++].value = main_value;
  for (size_t i = 0; i < heap->series->value_count; i++) {
    if (i != main_value && heap->series->values[i].kind == HCEN_LEVEL &&
        heap->measure_count < MAX_MEASURES)
      heap->measures[heap->measure_count++].value = i;
  }
}

static bool start_timelines(heap_data *heap) {
  hcen_timeline_options detail = {.max_columns = MAX_COLUMNS,
                                  .max_cells = SIZE_MAX};
  hcen_timeline_options overview = {
      .max_columns = MAX_OUTLINE_COLUMNS,
      .max_cells = OVERVIEW_CELLS / heap->measure_count};
  for (size_t i = 0; i < heap->measure_count; i++) {
    heap->measures[i].detail = hcen_timeline_new(&detail);
    heap->measures[i].overview = hcen_timeline_new(&overview);
    if (!heap->measures[i].detail || !heap->measures[i].overview) return false;
  }
  return true;
}

static bool prepare(heap_data *heap, const hcen_timeline *buckets) {
  if (!hcen_regroup(&heap->regrouping, heap->series)) return false;
  choose_measures(heap);
  size_t rows = heap->regrouping.row_count;
  uint64_t frames = hcen_timeline_frame_count(buckets);
  size_t columns = frames < MAX_COLUMNS ? (size_t)frames : MAX_COLUMNS;
  size_t affordable = DETAIL_CELLS / heap->measure_count / columns;
  heap->detail_count = rows < affordable ? rows : affordable;
  heap->prominent = hcen_rows_by_prominence(&heap->regrouping, buckets);
  heap->place_of_row = calloc(rows + 1, sizeof *heap->place_of_row);
  heap->rows = calloc(rows + 1, sizeof *heap->rows);
  heap->detail_rows = calloc(rows + 1, sizeof *heap->detail_rows);
  if (!heap->prominent || !heap->place_of_row || !heap->rows ||
      !heap->detail_rows)
    return false;
  for (size_t i = 0; i < rows; i++) heap->place_of_row[heap->prominent[i]] = i;
  return start_timelines(heap);
}

static bool add_frame(heap_data *heap, const measure *kept,
                      const hcen_frame *frame) {
  uint64_t total = hcen_frame_total(frame, kept->value);
  hcen_sum_rows(&heap->regrouping, frame, kept->value, heap->rows);
  for (size_t i = 0; i < heap->detail_count; i++)
    heap->detail_rows[i] = heap->rows[heap->prominent[i]];
  return hcen_timeline_add_bands(kept->overview, frame, total, heap->rows,
                                 heap->regrouping.row_count) &&
         hcen_timeline_add_bands(kept->detail, frame, total, heap->detail_rows,
                                 heap->detail_count);
}

static hcen_status visit(void *context, const hcen_event *event,
                         hcen_error *error) {
  heap_data *heap = context;
  if (event->kind != HCEN_EVENT_FRAME || event->frame->series != heap->series)
    return HCEN_OK;
  for (size_t i = 0; i < heap->measure_count; i++) {
    if (!add_frame(heap, &heap->measures[i], event->frame))
      return hcen_fail_memory(error);
  }
  return HCEN_OK;
}

static void write_columns(hcen_json *json, const hcen_timeline *detail) {
  hcen_json_begin_array(json, "columns");
  for (size_t i = 0; i < hcen_timeline_column_count(detail); i++) {
    const hcen_timeline_column *column = hcen_timeline_column_at(detail, i);
    hcen_json_begin_object(json, NULL);
    hcen_json_seconds(json, "start", column->first_ns);
    hcen_json_seconds(json, "end", column->last_ns);
    hcen_json_seconds(json, "time", column->sample_ns);
    hcen_json_uint(json, "total", column->total.high);
    hcen_json_uint(json, "flags", column->flags);
    hcen_json_end_object(json);
  }
  hcen_json_end_array(json);
}

static size_t fullest_column(const hcen_timeline *timeline) {
  size_t fullest = 0;
  for (size_t i = 1; i < hcen_timeline_column_count(timeline); i++) {
    if (hcen_timeline_column_at(timeline, i)->total.high >
        hcen_timeline_column_at(timeline, fullest)->total.high)
      fullest = i;
  }
  return fullest;
}

static hcen_shape_kind append_figures(hcen_buffer *text, const heap_data *heap,
                                      const measure *kept, size_t row,
                                      size_t fullest) {
  hcen_statistics figures = hcen_timeline_statistics(kept->overview, row);
  size_t place = heap->place_of_row[row];
  hcen_shape shape = place < heap->detail_count
                         ? hcen_band_shape(kept->detail, place)
                         : hcen_band_shape(kept->overview, row);
  /* The rate of what leaks is that which a finding would give. */
  if (hcen_shape_leaks(shape.kind)) figures.slope = shape.bytes_per_second;
  uint64_t at_peak = hcen_timeline_cell_at(kept->overview, row, fullest).sample;
  hcen_append_figures(text, &figures, at_peak, shape.kind);
  return shape.kind;
}

/* How many of the prominent rows have histories that fit in `room`. */
static size_t count_fitting(const heap_data *heap, const measure *kept,
                            size_t room, hcen_buffer *text) {
  size_t count = 0;
  for (; count < heap->detail_count; count++) {
    hcen_buffer_truncate(text, 0);
    hcen_append_history(text, kept->detail, count);
    if (text->length > room) break;
    room -= text->length;
  }
  return count;
}

static void write_shape_words(hcen_json *json, hcen_shape_kind last) {
  hcen_json_begin_array(json, "shapes");
  for (hcen_shape_kind kind = HCEN_SHAPE_UNKNOWN; kind <= last; kind++)
    hcen_json_string(json, NULL, hcen_shape_word(kind));
  hcen_json_end_array(json);
}

static bool write_rows(hcen_json *json, const heap_data *heap,
                       const measure *kept, size_t room) {
  hcen_buffer text = {0};
  size_t fitting = count_fitting(heap, kept, room, &text);
  size_t fullest = fullest_column(kept->overview);
  hcen_shape_kind last_shape = HCEN_SHAPE_UNKNOWN;
  bool failed = false;
  hcen_json_begin_array(json, "rows");
  for (size_t row = 0; row < heap->regrouping.row_count; row++) {
    hcen_buffer_truncate(&text, 0);
    hcen_shape_kind shape = append_figures(&text, heap, kept, row, fullest);
    if (shape > last_shape) last_shape = shape;
    if (heap->place_of_row[row] < fitting)
      hcen_append_history(&text, kept->detail, heap->place_of_row[row]);
    else
      hcen_append_outline(&text, kept->overview, row);
    hcen_json_string(json, NULL, hcen_buffer_text(&text));
    failed |= text.failed;
  }
  hcen_json_end_array(json);
  write_shape_words(json, last_shape);
  hcen_buffer_free(&text);
  return !failed;
}

static bool write_measure(hcen_json *json, const heap_data *heap,
                          const measure *kept, size_t room) {
  uint64_t detail_frames = hcen_timeline_column_at(kept->detail, 0)->frames;
  uint64_t outline_frames = hcen_timeline_column_at(kept->overview, 0)->frames;
  hcen_json_begin_object(json, NULL);
  hcen_json_string(json, "name", heap->series->values[kept->value].name);
  hcen_json_string(json, "unit", heap->series->values[kept->value].unit);
  hcen_json_uint(json, "framesPerColumn", detail_frames);
  hcen_json_uint(json, "outlineStride", outline_frames / detail_frames);
  write_columns(json, kept->detail);
  bool written = write_rows(json, heap, kept, room);
  hcen_json_end_object(json);
  return written;
}

static void write_lookups(hcen_json *json, const heap_data *heap) {
  hcen_json_begin_array(json, "lookups");
  for (size_t i = 0; i < heap->regrouping.bucket_count; i++) {
    const hcen_identity *identity =
        hcen_catalog_bucket_at(heap->series, i)->identity;
    hcen_json_uint(json, NULL, identity ? identity->lookup : HCEN_NO_MAP);
  }
  hcen_json_end_array(json);
}

/* The provenance that no grouping already gives, by bucket. */
static void write_facts(hcen_json *json, const heap_data *heap) {
  static const char *const grouped[] = {"name",   "kind",  "type",
                                        "module", "label", NULL};
  hcen_json_begin_object(json, "facts");
  for (size_t i = 0; i < heap->regrouping.bucket_count; i++) {
    if (heap->place_of_row[i] >= MAX_ROWS_WITH_FACTS) continue;
    char key[24];
    snprintf(key, sizeof key, "%zu", i);
    hcen_write_facts(
        json, key, hcen_catalog_bucket_at(heap->series, i)->identity, grouped);
  }
  hcen_json_end_object(json);
}

static bool write_heap(hcen_json *json, const heap_data *heap, size_t runs) {
  bool written = true;
  hcen_json_begin_object(json, "heap");
  hcen_json_uint(json, "frames",
                 hcen_timeline_frame_count(heap->measures[0].detail));
  write_lookups(json, heap);
  write_facts(json, heap);
  hcen_regrouping_write_json(json, &heap->regrouping);
  hcen_json_begin_array(json, "measures");
  for (size_t i = 0; i < heap->measure_count; i++)
    written &= write_measure(json, heap, &heap->measures[i],
                             DETAIL_BYTES / heap->measure_count / runs);
  hcen_json_end_array(json);
  hcen_json_end_object(json);
  return written;
}

hcen_status hcen_write_heap_data(hcen_json *json, hcen_profile *profile,
                                 const hcen_series_info *series,
                                 const hcen_timeline *buckets, size_t runs,
                                 hcen_error *error) {
  heap_data heap = {.series = series};
  hcen_status status = prepare(&heap, buckets)
                           ? hcen_profile_read(profile, visit, &heap, error)
                           : hcen_fail_memory(error);
  if (status == HCEN_OK && !hcen_timeline_frame_count(heap.measures[0].detail))
    status = hcen_fail(error, HCEN_ERROR_IO, "%s: changed while being read",
                       hcen_profile_name(profile));
  if (status == HCEN_OK && !write_heap(json, &heap, runs))
    status = hcen_fail_memory(error);
  free_heap_data(&heap);
  return status;
}

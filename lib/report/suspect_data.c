#include "lib/report/suspect_data.h"

#include <stdlib.h>
#include <string.h>

#include "lib/base/error.h"
#include "lib/query/grouping.h"
#include "lib/read/catalog.h"
#include "lib/report/history.h"
#include "lib/report/labels.h"

enum {
  MAX_COLUMNS = 256,
  MAX_CELLS = 1 << 18,
  MAX_LAYERS = 8,
  THINNEST_LAYER_IN = 200
};

typedef struct holding {
  const hcen_suspect *suspect;
  hcen_grouping kinds; /* The first `kind_count` are the suspect's. */
  size_t kind_count;
  size_t *kind_of_bucket; /* One more than its index; 0 if it is not held. */
  size_t bucket_count;
  uint64_t *sums; /* By kind, in the frame at hand. */
  hcen_timeline *timeline;
} holding;

typedef struct holding_list {
  holding items[HCEN_MAX_SUSPECTS];
  size_t count;
} holding_list;

static bool prepare(holding *held) {
  const hcen_suspect *suspect = held->suspect;
  if (!suspect->bucket_count || !suspect->series->key_count) return true;
  hcen_timeline_options options = {.max_columns = MAX_COLUMNS,
                                   .max_cells = MAX_CELLS};
  held->bucket_count = hcen_catalog_bucket_count(suspect->series);
  held->kind_of_bucket = calloc(held->bucket_count, sizeof(size_t));
  held->sums = calloc(suspect->bucket_count, sizeof *held->sums);
  held->timeline = hcen_timeline_new(&options);
  if (!held->kind_of_bucket || !held->sums || !held->timeline) return false;
  for (size_t i = 0; i < suspect->bucket_count; i++) {
    const hcen_bucket *bucket = suspect->buckets[i];
    const hcen_group *kind = hcen_group_of_bucket(&held->kinds, bucket);
    if (!kind) return false;
    held->kind_of_bucket[bucket->index] = kind->index + 1;
  }
  held->kind_count = held->kinds.count;
  return true;
}

static void free_holding(holding *held) {
  hcen_grouping_free(&held->kinds);
  hcen_timeline_free(held->timeline);
  free(held->kind_of_bucket);
  free(held->sums);
}

static bool add_frame(holding *held, const hcen_frame *frame) {
  size_t stride = frame->series->value_count;
  size_t column = hcen_main_value(frame->series);
  uint64_t total = 0;
  memset(held->sums, 0, held->kind_count * sizeof *held->sums);
  for (size_t row = 0; row < frame->row_count; row++) {
    size_t bucket = frame->buckets[row]->index;
    if (bucket >= held->bucket_count || !held->kind_of_bucket[bucket]) continue;
    uint64_t *sum = &held->sums[held->kind_of_bucket[bucket] - 1];
    *sum = hcen_sum(*sum, frame->values[row * stride + column]);
    total = hcen_sum(total, frame->values[row * stride + column]);
  }
  return hcen_timeline_add_bands(held->timeline, frame, total, held->sums,
                                 held->kind_count);
}

static hcen_status visit(void *context, const hcen_event *event,
                         hcen_error *error) {
  holding_list *list = context;
  for (size_t i = 0; event->kind == HCEN_EVENT_FRAME && i < list->count; i++) {
    holding *held = &list->items[i];
    if (held->timeline && event->frame->series == held->suspect->series &&
        !add_frame(held, event->frame))
      return hcen_fail_memory(error);
  }
  return HCEN_OK;
}

/* Largest peak first. `sums` serves to keep the peaks that are still to come.
 */
static void write_layers(hcen_json *json, holding *held) {
  uint64_t *peaks = held->sums;
  uint64_t whole =
      hcen_timeline_statistics(held->timeline, HCEN_ALL_BANDS).peak;
  size_t left = 0;
  for (size_t i = 0; i < held->kind_count; i++) {
    peaks[i] = hcen_timeline_statistics(held->timeline, i).peak;
    left += peaks[i] > 0;
  }
  hcen_json_begin_array(json, "layers");
  for (size_t layer = 0; left && layer < MAX_LAYERS; layer++, left--) {
    size_t largest = 0;
    for (size_t i = 1; i < held->kind_count; i++) {
      if (peaks[i] > peaks[largest]) largest = i;
    }
    if (peaks[largest] < whole / THINNEST_LAYER_IN) break;
    peaks[largest] = 0;
    hcen_json_begin_object(json, NULL);
    hcen_write_label(json, "name", held->kinds.groups[largest]->label);
    hcen_write_band(json, held->timeline, largest);
    hcen_json_end_object(json);
  }
  hcen_json_end_array(json);
  hcen_json_uint(json, "kindsLeftOut", left);
}

static void write_chart(hcen_json *json, holding *held) {
  hcen_json_begin_object(json, "kinds");
  hcen_write_times(json, held->timeline);
  hcen_write_band(json, held->timeline, HCEN_ALL_BANDS);
  write_layers(json, held);
  hcen_json_end_object(json);
}

static void write_judged(hcen_json *json, const hcen_history *history) {
  hcen_json_begin_object(json, "judged");
  hcen_json_begin_array(json, "times");
  for (size_t i = 0; i < history->count; i++)
    hcen_json_double(json, NULL, history->samples[i].seconds);
  hcen_json_end_array(json);
  hcen_json_begin_array(json, "values");
  for (size_t i = 0; i < history->count; i++)
    hcen_json_double(json, NULL, history->samples[i].bytes);
  hcen_json_end_array(json);
  hcen_json_end_object(json);
}

/* The heap's buckets of the kinds that a holder keeps. */
static bool write_bands(hcen_json *json, holding *held,
                        const hcen_series_info *heap) {
  for (size_t i = 0; i < hcen_catalog_bucket_count(heap); i++) {
    const hcen_group *kind =
        hcen_group_of_bucket(&held->kinds, hcen_catalog_bucket_at(heap, i));
    if (!kind) return false;
    if (kind->index < held->kind_count) hcen_json_uint(json, NULL, i);
  }
  return true;
}

static bool write_holding(hcen_json *json, holding *held,
                          const hcen_series_info *heap) {
  const hcen_suspect *suspect = held->suspect;
  bool written = true;
  hcen_json_begin_object(json, NULL);
  write_judged(json, &suspect->history);
  hcen_json_begin_object(json, "buckets");
  if (held->timeline) {
    hcen_json_begin_array(json, suspect->series->name);
    for (size_t i = 0; i < suspect->bucket_count; i++)
      hcen_json_uint(json, NULL, suspect->buckets[i]->index);
    hcen_json_end_array(json);
  }
  if (held->timeline && heap && suspect->series != heap) {
    hcen_json_begin_array(json, heap->name);
    written = write_bands(json, held, heap);
    hcen_json_end_array(json);
  }
  hcen_json_end_object(json);
  if (held->timeline) {
    hcen_json_string(json, "series", suspect->series->name);
    write_chart(json, held);
  }
  hcen_json_end_object(json);
  return written;
}

hcen_status hcen_write_suspect_data(hcen_json *json, hcen_profile *profile,
                                    const hcen_findings *findings,
                                    const hcen_series_info *heap,
                                    hcen_error *error) {
  holding_list list = {.count = findings->suspect_count};
  hcen_status status = HCEN_OK;
  for (size_t i = 0; i < list.count; i++) {
    list.items[i].suspect = &findings->suspects[i];
    if (!prepare(&list.items[i])) status = hcen_fail_memory(error);
  }
  if (status == HCEN_OK && list.count)
    status = hcen_profile_read(profile, visit, &list, error);
  hcen_json_begin_array(json, "holdings");
  for (size_t i = 0; i < list.count; i++) {
    if (status == HCEN_OK && !write_holding(json, &list.items[i], heap))
      status = hcen_fail_memory(error);
    free_holding(&list.items[i]);
  }
  hcen_json_end_array(json);
  return status;
}

#include "lib/report/stretches.h"

#include <stdlib.h>

#include "lib/base/error.h"
#include "lib/profile/snapshot.h"
#include "lib/report/packing.h"

enum { FEWEST_STRETCHES = 4, MOST_STRETCHES = 1024, ROOM_IN_VALUES = 200000 };

typedef struct stretch {
  uint64_t frames;
  uint64_t start_ns, end_ns;
  uint64_t chosen_ns, chosen_total;
  unsigned flags;
} stretch;

typedef struct gatherer {
  hcen_json *json;
  const hcen_series_info *series;
  size_t bucket_count;
  uint64_t frames_per_stretch;
  stretch open;
  /* By bucket: the sums of deltas, and the chosen frame's other values. */
  uint64_t *values;
  bool failed;
} gatherer;

static uint64_t choose_length(hcen_series_size size, size_t buckets,
                              size_t values, size_t runs) {
  uint64_t room_in_rows = ROOM_IN_VALUES / runs / values;
  uint64_t count =
      size.rows <= room_in_rows ? size.frames : room_in_rows / (buckets + 1);
  if (count < FEWEST_STRETCHES) count = FEWEST_STRETCHES;
  if (count > MOST_STRETCHES) count = MOST_STRETCHES;
  return (size.frames + count - 1) / count;
}

/* Each row is how many buckets it is past the one before, then its values. */
static void pack_rows(gatherer *state, hcen_buffer *out) {
  size_t stride = state->series->value_count, previous = 0;
  for (size_t bucket = 0; bucket < state->bucket_count; bucket++) {
    uint64_t *row = &state->values[bucket * stride], any = 0;
    for (size_t i = 0; i < stride; i++) any |= row[i];
    if (!any) continue;
    hcen_pack_number(out, bucket - previous);
    previous = bucket;
    for (size_t i = 0; i < stride; i++) {
      hcen_pack_number(out, row[i]);
      row[i] = 0;
    }
  }
}

static void close_stretch(gatherer *state) {
  hcen_json *json = state->json;
  hcen_buffer rows = {0};
  pack_rows(state, &rows);
  hcen_json_begin_object(json, NULL);
  hcen_json_seconds(json, "start", state->open.start_ns);
  hcen_json_seconds(json, "end", state->open.end_ns);
  hcen_json_seconds(json, "time", state->open.chosen_ns);
  hcen_json_uint(json, "total", state->open.chosen_total);
  hcen_json_uint(json, "flags", state->open.flags);
  state->failed |= !hcen_write_packed(json, "rows", &rows);
  hcen_json_end_object(json);
  state->open = (stretch){0};
}

static void take_column(gatherer *state, const hcen_frame *frame, size_t column,
                        bool replaces) {
  size_t stride = state->series->value_count;
  for (size_t i = 0; replaces && i < state->bucket_count; i++)
    state->values[i * stride + column] = 0;
  for (size_t row = 0; row < frame->row_count; row++) {
    size_t bucket = frame->buckets[row]->index;
    if (bucket >= state->bucket_count) continue;
    uint64_t *sum = &state->values[bucket * stride + column];
    *sum = hcen_sum(*sum, frame->values[row * stride + column]);
  }
}

/* The chosen frame is the fullest of a series of levels, or else the last. */
static void add_frame(gatherer *state, const hcen_frame *frame) {
  const hcen_series_info *series = state->series;
  stretch *open = &state->open;
  size_t main_value = hcen_main_value(series);
  uint64_t total = hcen_frame_total(frame, main_value);
  bool is_level = series->values[main_value].kind == HCEN_LEVEL;
  bool is_chosen = !open->frames || !is_level || total > open->chosen_total;
  for (size_t i = 0; i < series->value_count; i++) {
    bool is_delta = series->values[i].kind == HCEN_DELTA;
    if (is_delta || is_chosen) take_column(state, frame, i, !is_delta);
  }
  if (is_chosen) {
    open->chosen_ns = frame->time_ns;
    open->chosen_total = total;
    open->flags = is_level ? frame->flags : open->flags | frame->flags;
  }
  if (!open->frames++) open->start_ns = frame->time_ns;
  open->end_ns = frame->time_ns;
}

static hcen_status visit(void *context, const hcen_event *event,
                         hcen_error *error) {
  (void)error;
  gatherer *state = context;
  if (event->kind == HCEN_EVENT_FRAME &&
      event->frame->series == state->series) {
    add_frame(state, event->frame);
    if (state->open.frames == state->frames_per_stretch) close_stretch(state);
  }
  return HCEN_OK;
}

hcen_status hcen_write_stretches(hcen_json *json, hcen_profile *profile,
                                 const hcen_series_info *series,
                                 size_t bucket_count, hcen_series_size size,
                                 size_t runs, hcen_error *error) {
  size_t stride = series->value_count;
  gatherer state = {
      .json = json,
      .series = series,
      .bucket_count = bucket_count,
      .frames_per_stretch = choose_length(size, bucket_count, stride, runs),
      .values = calloc(bucket_count * stride + 1, sizeof *state.values)};
  if (!state.values) return hcen_fail_memory(error);
  hcen_json_uint(json, "framesPerStretch", state.frames_per_stretch);
  hcen_json_begin_array(json, "stretches");
  hcen_status status = hcen_profile_read(profile, visit, &state, error);
  if (state.open.frames) close_stretch(&state);
  hcen_json_end_array(json);
  free(state.values);
  return state.failed ? hcen_fail_memory(error) : status;
}

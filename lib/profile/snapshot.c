#include "lib/profile/snapshot.h"

#include <stdlib.h>
#include <string.h>

#include "lib/base/error.h"
#include "lib/base/memory.h"
#include "lib/profile/naming.h"
#include "lib/text/units.h"

enum { NOT_A_CANDIDATE = 100 };

/* A frame that outlives its event. Copying rows is much cheaper than
 * spreading them by bucket, and a growing heap has a new peak in each frame. */
typedef struct kept_frame {
  hcen_frame frame;
  const hcen_bucket **buckets;
  uint64_t *values;
  size_t bucket_capacity, value_capacity;
} kept_frame;

/* What is known so far of the best series seen. */
typedef struct reduction {
  const hcen_selection *selection;
  hcen_snapshot result; /* Its `values` hold the sums of deltas. */
  size_t value_capacity;
  bool has_deltas, has_cumulative_values;
  kept_frame chosen, before_window;
  uint64_t chosen_total;
  uint64_t first_ns, last_ns;
} reduction;

uint64_t hcen_frame_total(const hcen_frame *frame, size_t value) {
  size_t stride = frame->series->value_count;
  uint64_t total = 0;
  for (size_t row = 0; row < frame->row_count; row++) {
    total = hcen_sum(total, frame->values[row * stride + value]);
  }
  return total;
}

size_t hcen_main_value(const hcen_series_info *series) {
  for (size_t i = 0; i < series->value_count; i++) {
    if (strcmp(series->values[i].unit, "bytes") == 0) return i;
  }
  return 0;
}

bool hcen_snapshot_is_level(const hcen_snapshot *snapshot) {
  return snapshot->series->values[snapshot->ranking_value].kind == HCEN_LEVEL;
}

static bool keep_frame(kept_frame *kept, const hcen_frame *frame) {
  size_t rows = frame->row_count;
  size_t values = rows * frame->series->value_count;
  if (!HCEN_RESERVE(NULL, kept->buckets, kept->bucket_capacity, rows) ||
      !HCEN_RESERVE(NULL, kept->values, kept->value_capacity, values)) {
    return false;
  }
  if (rows > 0) {
    memcpy(kept->buckets, frame->buckets, rows * sizeof *kept->buckets);
    memcpy(kept->values, frame->values, values * sizeof *kept->values);
  }
  kept->frame = *frame;
  kept->frame.buckets = kept->buckets;
  kept->frame.values = kept->values;
  return true;
}

static void free_reduction(reduction *state) {
  free(state->chosen.buckets);
  free(state->chosen.values);
  free(state->before_window.buckets);
  free(state->before_window.values);
  free(state->result.values);
}

/* Lower is better. */
static size_t preference(const hcen_selection *selection,
                         const hcen_series_info *series) {
  static const char *const names[] = {"heap",  "stacks",  "cost-centres",
                                      "ticky", "holders", "allocations"};
  if (!series || (selection->needs_paths && !hcen_series_has_paths(series))) {
    return NOT_A_CANDIDATE;
  }
  if (selection->value &&
      hcen_find_value(series, selection->value) == series->value_count) {
    return NOT_A_CANDIDATE;
  }
  if (selection->series) {
    return strcmp(series->name, selection->series) == 0 ? 0 : NOT_A_CANDIDATE;
  }
  for (size_t i = 0; i < HCEN_COUNT_OF(names); i++) {
    if (strcmp(series->name, names[i]) == 0) return i;
  }
  if (series->key_count) return HCEN_COUNT_OF(names);
  bool will_do = selection->value || strcmp(series->name, "process") == 0;
  return will_do ? HCEN_COUNT_OF(names) + 1 : NOT_A_CANDIDATE;
}

static void switch_series(reduction *state, const hcen_frame *first) {
  const hcen_selection *selection = state->selection;
  const hcen_series_info *series = first->series;
  free_reduction(state);
  *state = (reduction){.selection = selection, .first_ns = first->time_ns};
  state->result.series = series;
  state->result.ranking_value = selection->value
                                    ? hcen_find_value(series, selection->value)
                                    : hcen_main_value(series);
  for (size_t i = 0; i < series->value_count; i++) {
    state->has_deltas |= series->values[i].kind == HCEN_DELTA;
    state->has_cumulative_values |= series->values[i].kind == HCEN_CUMULATIVE;
  }
}

static bool cover_all_buckets(reduction *state) {
  hcen_snapshot *result = &state->result;
  result->bucket_count = hcen_catalog_bucket_count(result->series);
  return HCEN_RESERVE(NULL, result->values, state->value_capacity,
                      result->bucket_count * result->series->value_count);
}

/* Adds, or takes off, a frame's values of one kind. */
static void spread(hcen_snapshot *result, const hcen_frame *frame,
                   hcen_value_kind kind, bool take_off) {
  size_t stride = result->series->value_count;
  for (size_t column = 0; column < stride; column++) {
    if (result->series->values[column].kind != kind) continue;
    for (size_t row = 0; row < frame->row_count; row++) {
      uint64_t value = frame->values[row * stride + column];
      uint64_t *sum =
          &result->values[frame->buckets[row]->index * stride + column];
      *sum = !take_off      ? hcen_sum(*sum, value)
             : *sum > value ? *sum - value
                            : 0;
    }
  }
}

static bool is_new_peak(reduction *state, const hcen_frame *frame) {
  uint64_t total = hcen_frame_total(frame, state->result.ranking_value);
  if (total <= state->chosen_total) return false;
  state->chosen_total = total;
  return true;
}

/* Whether a frame should replace the earlier one that was chosen. */
static bool is_better(reduction *state, const hcen_frame *frame) {
  uint64_t wanted_ns = state->selection->at_ns;
  uint64_t chosen_ns = state->chosen.frame.time_ns;
  switch (state->selection->at) {
    case HCEN_AT_PEAK:
      return !hcen_snapshot_is_level(&state->result) ||
             is_new_peak(state, frame);
    case HCEN_AT_FIRST:
      return false;
    case HCEN_AT_LAST:
      return true;
    case HCEN_AT_TIME:
      return frame->time_ns <= wanted_ns ||
             hcen_distance(frame->time_ns, wanted_ns) <
                 hcen_distance(chosen_ns, wanted_ns);
    case HCEN_AT_OR_BEFORE:
      return frame->time_ns <= wanted_ns;
    case HCEN_AT_OR_AFTER:
      return chosen_ns < wanted_ns;
  }
  return false;
}

/* False if memory ran out. */
static bool reduce_frame(reduction *state, const hcen_frame *frame) {
  const hcen_selection *selection = state->selection;
  hcen_snapshot *result = &state->result;
  result->frames_in_series++;
  state->last_ns = frame->time_ns;
  if (frame->time_ns < selection->from_ns) {
    return !state->has_cumulative_values ||
           keep_frame(&state->before_window, frame);
  }
  if (!hcen_in_window(selection, frame->time_ns)) return true;
  result->frames_in_window++;
  if (!is_better(state, frame) && result->frames_in_window > 1) return true;
  if (state->has_deltas) {
    if (!cover_all_buckets(state)) return false;
    spread(result, frame, HCEN_DELTA, false);
    result->flags |= frame->flags;
  }
  return keep_frame(&state->chosen, frame);
}

static hcen_status visit(void *context, const hcen_event *event,
                         hcen_error *error) {
  reduction *state = context;
  if (event->kind != HCEN_EVENT_FRAME) return HCEN_OK;
  const hcen_frame *frame = event->frame;
  if (frame->series != state->result.series) {
    if (preference(state->selection, frame->series) >=
        preference(state->selection, state->result.series)) {
      return HCEN_OK;
    }
    switch_series(state, frame);
  }
  return reduce_frame(state, frame) ? HCEN_OK : hcen_fail_memory(error);
}

static void append_series(hcen_buffer *out, const hcen_series_info *series,
                          bool with_values) {
  hcen_buffer_append_text(out, series->name);
  if (!with_values) return;
  for (size_t i = 0; i < series->value_count; i++) {
    hcen_buffer_printf(out, "%s%s", i ? ", " : " (", series->values[i].name);
  }
  hcen_buffer_append_text(out, ")");
}

const char *hcen_option_for_series(const char *series) {
  static const char *const options[][2] = {{"holders", "holders=on"},
                                           {"shared", "holders=on"},
                                           {"waste", "holders=on"},
                                           {"allocations", "allocations=on"},
                                           {"stacks", "sample=1ms"}};
  for (size_t i = 0; i < HCEN_COUNT_OF(options); i++) {
    if (strcmp(series, options[i][0]) == 0) return options[i][1];
  }
  return NULL;
}

hcen_status hcen_refuse_selection(const hcen_profile *profile,
                                  const hcen_selection *selection,
                                  hcen_error *error) {
  const hcen_catalog *catalog = hcen_profile_catalog(profile);
  const hcen_series_info *named =
      selection->series ? hcen_catalog_find_series(catalog, selection->series)
                        : NULL;
  if (preference(selection, named) == 0 && hcen_catalog_bucket_count(named)) {
    return hcen_fail(error, HCEN_ERROR_ARGUMENT,
                     "%s: no whole frame of the series '%s'",
                     hcen_profile_name(profile), named->name);
  }
  hcen_buffer text = {0};
  hcen_buffer_append_text(&text, "no series");
  if (selection->series) hcen_buffer_printf(&text, " '%s'", selection->series);
  if (selection->needs_paths && !selection->series) {
    hcen_buffer_append_text(&text, " of stacks or chains");
  }
  if (selection->value) {
    hcen_buffer_printf(&text, " with the value '%s'", selection->value);
  }
  size_t listed = 0;
  for (size_t i = 0; i < hcen_catalog_series_count(catalog); i++) {
    const hcen_series_info *series = hcen_catalog_series_at(catalog, i);
    if (hcen_catalog_bucket_count(series) == 0) continue;
    hcen_buffer_append_text(&text, listed++ ? ", " : "; it has ");
    append_series(&text, series, selection->value != NULL);
  }
  if (!listed) hcen_buffer_append_text(&text, "; it has no samples");
  const char *option =
      selection->series ? hcen_option_for_series(selection->series) : NULL;
  if (option && !named) {
    hcen_buffer_printf(&text, "; record with HEAPCENSUS=%s", option);
  }
  hcen_fail(error, HCEN_ERROR_ARGUMENT, "%s: %s", hcen_profile_name(profile),
            hcen_buffer_text(&text));
  hcen_buffer_free(&text);
  return HCEN_ERROR_ARGUMENT;
}

static hcen_status conclude(reduction *state, const hcen_profile *profile,
                            hcen_error *error) {
  const hcen_selection *selection = state->selection;
  hcen_snapshot *result = &state->result;
  if (!result->series) {
    return selection->series || selection->value || selection->needs_paths
               ? hcen_refuse_selection(profile, selection, error)
               : HCEN_OK;
  }
  if (result->frames_in_window == 0) {
    return hcen_fail(error, HCEN_ERROR_ARGUMENT,
                     "%s: no %s frame in that window; they run from %s to %s",
                     hcen_profile_name(profile), result->series->name,
                     hcen_format_time(state->first_ns).text,
                     hcen_format_time(state->last_ns).text);
  }
  if (!cover_all_buckets(state)) return hcen_fail_memory(error);
  const hcen_frame *chosen = &state->chosen.frame;
  spread(result, chosen, HCEN_LEVEL, false);
  spread(result, chosen, HCEN_CUMULATIVE, false);
  spread(result, &state->before_window.frame, HCEN_CUMULATIVE, true);
  result->scale = hcen_profile_scale(profile);
  result->frame_index = chosen->index;
  result->time_ns = chosen->time_ns;
  result->flags |= chosen->flags;
  size_t stride = result->series->value_count;
  for (size_t i = 0; i < result->bucket_count * stride; i++) {
    uint64_t *total = &result->totals[i % stride];
    *total = hcen_sum(*total, result->values[i]);
  }
  return HCEN_OK;
}

hcen_status hcen_take_snapshot(hcen_profile *profile,
                               const hcen_selection *selection,
                               hcen_snapshot *snapshot, hcen_error *error) {
  reduction state = {.selection = selection};
  hcen_status status = hcen_profile_read(profile, visit, &state, error);
  if (status == HCEN_OK) status = conclude(&state, profile, error);
  *snapshot = (hcen_snapshot){0};
  if (status == HCEN_OK) {
    *snapshot = state.result;
    state.result.values = NULL;
  }
  free_reduction(&state);
  return status;
}

void hcen_snapshot_free(hcen_snapshot *snapshot) {
  free(snapshot->values);
  *snapshot = (hcen_snapshot){0};
}

static void multiply(uint64_t *values, size_t count, uint64_t factor) {
  for (size_t i = 0; i < count; i++)
    values[i] = hcen_product(values[i], factor);
}

void hcen_snapshot_rescale(hcen_snapshot *snapshot, uint64_t scale) {
  if (scale <= snapshot->scale) return;
  size_t stride = snapshot->series->value_count;
  uint64_t factor = scale / snapshot->scale;
  multiply(snapshot->values, snapshot->bucket_count * stride, factor);
  multiply(snapshot->totals, stride, factor);
  snapshot->scale = scale;
}

const uint64_t *hcen_snapshot_row(const hcen_snapshot *snapshot,
                                  size_t bucket) {
  size_t stride = snapshot->series->value_count;
  const uint64_t *row = &snapshot->values[bucket * stride];
  for (size_t i = 0; i < stride; i++) {
    if (row[i]) return row;
  }
  return NULL;
}

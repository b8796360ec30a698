#include "lib/query/peaks.h"

#include <stdlib.h>
#include <string.h>

#include "lib/base/error.h"
#include "lib/profile/snapshot.h"

typedef struct measurement {
  hcen_peak *peaks;
  size_t count;
  /* Whether bucket `b` is in part `p`, at `p * bucket_count + b`. */
  bool *members;
  size_t bucket_count;
  uint64_t frames;
  unsigned flags;
} measurement;

static hcen_status find_members(const hcen_profile *profile,
                                const hcen_series_info *heap, hcen_peak *peak,
                                bool *members, hcen_error *error) {
  hcen_grouping grouping = {.key = peak->key};
  bool any_known = false;
  for (size_t i = 0; i < hcen_catalog_bucket_count(heap); i++) {
    const hcen_group *group =
        hcen_group_of_bucket(&grouping, hcen_catalog_bucket_at(heap, i));
    if (!group) {
      hcen_grouping_free(&grouping);
      return hcen_fail_memory(error);
    }
    members[i] = strcmp(group->label, peak->label) == 0;
    peak->occurs |= members[i];
    any_known |= group->known;
  }
  hcen_grouping_free(&grouping);
  if (any_known) return HCEN_OK;
  return hcen_fail(error, HCEN_ERROR_ARGUMENT,
                   "%s: does not say which %s anything belongs to",
                   hcen_profile_name(profile), hcen_group_key_name(peak->key));
}

/* Provenance may come last in a file, so this takes a pass of its own. */
static hcen_status find_parts(hcen_profile *profile, measurement *state,
                              hcen_error *error) {
  hcen_status status = hcen_profile_scan(profile, error);
  const hcen_series_info *heap =
      hcen_catalog_find_series(hcen_profile_catalog(profile), "heap");
  if (status != HCEN_OK || !heap) return status;
  state->bucket_count = hcen_catalog_bucket_count(heap);
  if (state->bucket_count == 0) return HCEN_OK;
  state->members = calloc(state->count, state->bucket_count * sizeof(bool));
  if (!state->members) return hcen_fail_memory(error);
  for (size_t i = 0; status == HCEN_OK && i < state->count; i++) {
    if (!state->peaks[i].label) continue;
    status = find_members(profile, heap, &state->peaks[i],
                          &state->members[i * state->bucket_count], error);
  }
  return status;
}

static uint64_t bytes_of_part(const measurement *state, size_t part,
                              const hcen_frame *frame) {
  size_t value = hcen_main_value(frame->series);
  if (!state->peaks[part].label) return hcen_frame_total(frame, value);
  uint64_t bytes = 0;
  for (size_t row = 0; row < frame->row_count; row++) {
    size_t bucket = frame->buckets[row]->index;
    /* A file that is still being written may have grown since the first pass.
     */
    if (bucket >= state->bucket_count) continue;
    if (!state->members[part * state->bucket_count + bucket]) continue;
    bytes = hcen_sum(bytes,
                     frame->values[row * frame->series->value_count + value]);
  }
  return bytes;
}

static hcen_status visit(void *context, const hcen_event *event,
                         hcen_error *error) {
  (void)error;
  measurement *state = context;
  if (event->kind != HCEN_EVENT_FRAME) return HCEN_OK;
  const hcen_frame *frame = event->frame;
  if (strcmp(frame->series->name, "heap") != 0) return HCEN_OK;
  state->frames++;
  state->flags |= frame->flags;
  for (size_t i = 0; i < state->count; i++) {
    hcen_peak *peak = &state->peaks[i];
    uint64_t bytes = bytes_of_part(state, i, frame);
    if (bytes <= peak->bytes) continue;
    peak->bytes = bytes;
    peak->time_ns = frame->time_ns;
  }
  return HCEN_OK;
}

hcen_status hcen_measure_peaks(hcen_profile *profile, hcen_peak *peaks,
                               size_t count, unsigned *flags,
                               hcen_error *error) {
  measurement state = {.peaks = peaks, .count = count};
  bool has_parts = false;
  for (size_t i = 0; i < count; i++) {
    peaks[i].occurs = !peaks[i].label;
    has_parts |= peaks[i].label != NULL;
  }
  hcen_status status = has_parts ? find_parts(profile, &state, error) : HCEN_OK;
  if (status == HCEN_OK) {
    status = hcen_profile_read(profile, visit, &state, error);
  }
  free(state.members);
  *flags |= state.flags;
  if (status != HCEN_OK || state.frames > 0) return status;
  return hcen_fail(error, HCEN_ERROR_ARGUMENT, "%s: no heap samples to check",
                   hcen_profile_name(profile));
}

#include "lib/query/peaks.h"

#include <stdlib.h>
#include <string.h>

#include "lib/base/error.h"
#include "lib/profile/naming.h"
#include "lib/query/spellings.h"

/* How a bucket stands to a part. The second is the unattributed bucket, which
 * hides nothing unless the frame says that it missed some objects. */
enum { OUTSIDE = 0, IF_UNREACHED, PERHAPS, INSIDE };

typedef struct measurement {
  const hcen_selection *window;
  hcen_peak *peaks;
  size_t count;
  uint8_t *standings; /* Of bucket `b` to part `p`: `p * bucket_count + b`. */
  size_t bucket_count;
  hcen_heap_extent *extent;
} measurement;

static bool has_field(const hcen_identity *identity, const char *key,
                      const char *value) {
  const char *known = hcen_identity_field(identity, key);
  return known && strcmp(known, value) == 0;
}

/* `is_mapped` says that the module is in the map that this one is missing
 * from. Any module can make the runtime's own suspensions. */
static bool may_be_of_module(const hcen_identity *identity, bool is_mapped) {
  if (hcen_identity_field(identity, "module")) return false;
  if (has_field(identity, "role", "suspension")) return true;
  return !has_field(identity, "origin", "runtime") &&
         !(is_mapped && identity && identity->lookup == HCEN_MISSING);
}

static void place_by_module(const hcen_series_info *heap, const char *module,
                            uint8_t *standings, size_t count) {
  bool is_mapped = false;
  for (size_t i = 0; i < count; i++) {
    const hcen_identity *identity = hcen_catalog_bucket_at(heap, i)->identity;
    if (!has_field(identity, "module", module)) continue;
    standings[i] = INSIDE;
    is_mapped |= identity->lookup == HCEN_FOUND;
  }
  for (size_t i = 0; i < count; i++) {
    const hcen_identity *identity = hcen_catalog_bucket_at(heap, i)->identity;
    if (may_be_of_module(identity, is_mapped)) standings[i] = PERHAPS;
  }
}

/* Takes the buckets that match best. False if memory ran out. */
static bool place_by_name(const hcen_series_info *heap, const char *name,
                          uint8_t *standings, size_t count) {
  hcen_buffer scratch = {0};
  uint8_t best = HCEN_MATCHES_PART;
  for (size_t i = 0; i < count; i++) {
    standings[i] = (uint8_t)hcen_match_name(hcen_catalog_bucket_at(heap, i),
                                            name, &scratch);
    if (standings[i] > best) best = standings[i];
  }
  for (size_t i = 0; i < count; i++) {
    bool is_nameless =
        hcen_is_bare_address(hcen_catalog_bucket_at(heap, i)->identity);
    standings[i] = standings[i] == best ? INSIDE
                   : is_nameless        ? PERHAPS
                                        : OUTSIDE;
  }
  bool placed = !scratch.failed;
  hcen_buffer_free(&scratch);
  return placed;
}

static bool place_buckets(const hcen_series_info *heap, hcen_peak *peak,
                          uint8_t *standings, size_t count) {
  if (peak->key == HCEN_BY_MODULE) {
    place_by_module(heap, peak->label, standings, count);
  } else if (!place_by_name(heap, peak->label, standings, count)) {
    return false;
  }
  for (size_t i = 0; i < count; i++) {
    const hcen_identity *identity = hcen_catalog_bucket_at(heap, i)->identity;
    if (standings[i] == INSIDE) {
      peak->occurs = true;
    } else if (identity && identity->role != HCEN_ROLE_ORDINARY) {
      standings[i] =
          identity->role == HCEN_ROLE_OVERFLOW ? PERHAPS : IF_UNREACHED;
    }
  }
  return true;
}

/* False if memory ran out. */
static bool find_parts(const hcen_series_info *heap, measurement *state) {
  size_t buckets = state->bucket_count = hcen_catalog_bucket_count(heap);
  state->standings = calloc(state->count + 1, buckets + 1);
  if (!state->standings) return false;
  for (size_t i = 0; i < state->count; i++) {
    if (state->peaks[i].label &&
        !place_buckets(heap, &state->peaks[i], &state->standings[i * buckets],
                       buckets)) {
      return false;
    }
  }
  return true;
}

static unsigned standing_of(const measurement *state, size_t part,
                            const hcen_bucket *bucket) {
  if (!state->peaks[part].label) return INSIDE;
  /* A file that is still being written may have grown since the first pass. */
  if (bucket->index >= state->bucket_count) return PERHAPS;
  return state->standings[part * state->bucket_count + bucket->index];
}

static void measure_part(const measurement *state, size_t part,
                         const hcen_frame *frame) {
  size_t value = hcen_main_value(frame->series);
  uint64_t sums[INSIDE + 1] = {0};
  for (size_t row = 0; row < frame->row_count; row++) {
    uint64_t *sum = &sums[standing_of(state, part, frame->buckets[row])];
    *sum =
        hcen_sum(*sum, frame->values[row * frame->series->value_count + value]);
  }
  uint64_t most = hcen_sum(sums[INSIDE], sums[PERHAPS]);
  if (frame->flags & HCEN_FRAME_INCOMPLETE) {
    most =
        hcen_sum(most, frame->has_live_bytes ? sums[IF_UNREACHED] : UINT64_MAX);
  }
  hcen_peak *peak = &state->peaks[part];
  if (most > peak->most_bytes) peak->most_bytes = most;
  if (sums[INSIDE] <= peak->bytes) return;
  peak->bytes = sums[INSIDE];
  peak->time_ns = frame->time_ns;
}

static void note_collection(hcen_heap_extent *extent, const hcen_frame *frame) {
  size_t value = hcen_find_value(frame->series, "live_bytes");
  if (value == frame->series->value_count) return;
  uint64_t live = hcen_frame_total(frame, value);
  if (live <= extent->collected_bytes) return;
  extent->collected_bytes = live;
  extent->collected_ns = frame->time_ns;
}

static hcen_status visit(void *context, const hcen_event *event,
                         hcen_error *error) {
  (void)error;
  measurement *state = context;
  hcen_heap_extent *extent = state->extent;
  const hcen_frame *frame = event->frame;
  if (event->kind != HCEN_EVENT_FRAME ||
      !hcen_in_window(state->window, frame->time_ns)) {
    return HCEN_OK;
  }
  if (strcmp(frame->series->name, "gc") == 0) note_collection(extent, frame);
  if (strcmp(frame->series->name, "heap") != 0) return HCEN_OK;
  uint64_t total = hcen_frame_total(frame, hcen_main_value(frame->series));
  if (total > extent->counted_bytes) extent->counted_bytes = total;
  extent->flags |= frame->flags;
  for (size_t i = 0; i < state->count; i++) measure_part(state, i, frame);
  return HCEN_OK;
}

hcen_status hcen_measure_peaks(hcen_profile *profile,
                               const hcen_selection *window, hcen_peak *peaks,
                               size_t count, hcen_heap_extent *extent,
                               hcen_error *error) {
  *extent = (hcen_heap_extent){0};
  measurement state = {
      .window = window, .peaks = peaks, .count = count, .extent = extent};
  for (size_t i = 0; i < count; i++) peaks[i].occurs = !peaks[i].label;
  /* Provenance may come last in a file. */
  hcen_status status = hcen_profile_scan(profile, error);
  const hcen_series_info *heap =
      hcen_catalog_find_series(hcen_profile_catalog(profile), "heap");
  if (status != HCEN_OK) return status;
  status = !heap || find_parts(heap, &state)
               ? hcen_profile_read(profile, visit, &state, error)
               : hcen_fail_memory(error);
  free(state.standings);
  return status;
}

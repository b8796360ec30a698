/* One series reduced to one figure for each bucket and value, in one pass.
 *
 * Levels are read from a single frame of the window: by default the peak.
 * Deltas are summed over the window. Cumulative values are those of the
 * window's last frame, less those of the last frame before it. */
#ifndef HCEN_PROFILE_SNAPSHOT_H
#define HCEN_PROFILE_SNAPSHOT_H

#include "lib/profile/profile.h"

typedef enum hcen_moment {
  HCEN_AT_PEAK = 0, /* The first frame with the largest total. */
  HCEN_AT_FIRST,
  HCEN_AT_LAST,
  HCEN_AT_TIME, /* The frame nearest to `at_ns`. */
  /* The nearest on one side of it, if that side has a frame. */
  HCEN_AT_OR_BEFORE,
  HCEN_AT_OR_AFTER
} hcen_moment;

/* All zero selects the main series over the whole run. */
typedef struct hcen_selection {
  /* NULL: the first of heap, stacks, cost-centres, ticky, holders, allocations,
   * any other series with keys, and process that has a frame. */
  const char *series;
  /* The value that ranks frames and buckets. NULL: the first in bytes, or else
   * the first. */
  const char *value;
  bool needs_paths; /* Consider only series that have a path. */
  /* Counting of deltas and cumulative values ends at this frame, unless it is
   * the peak. */
  hcen_moment at;
  uint64_t at_ns;
  uint64_t from_ns; /* The window includes both its ends. */
  bool has_end;
  uint64_t to_ns;
  /* The user said "first" or "last": as far as the profile goes, even if the
   * run went further. */
  bool from_first, to_last;
} hcen_selection;

static inline bool hcen_in_window(const hcen_selection *selection,
                                  uint64_t time_ns) {
  return time_ns >= selection->from_ns &&
         (!selection->has_end || time_ns <= selection->to_ns);
}

/* The option that has a series recorded, such as "holders=on"; or NULL. */
const char *hcen_option_for_series(const char *series);

/* Fails, saying what the profile has instead of the series or the value. */
hcen_status hcen_refuse_selection(const hcen_profile *profile,
                                  const hcen_selection *selection,
                                  hcen_error *error);

typedef struct hcen_snapshot {
  /* NULL if the profile has no frame to choose a series by. */
  const hcen_series_info *series;
  size_t ranking_value; /* A place among the series' values. */
  /* Bucket `b` has the values from `values[b * series->value_count]`. */
  uint64_t *values;
  size_t bucket_count;
  uint64_t totals[HCEN_MAX_VALUE_COLUMNS];
  uint64_t scale; /* As hcen_profile_scale. */
  /* The frame that was read, or the last that was counted. */
  uint64_t frame_index;
  uint64_t time_ns;
  unsigned flags; /* HCEN_FRAME_, of every frame that contributed. */
  uint64_t frames_in_window;
  uint64_t frames_in_series;
} hcen_snapshot;

/* Reads the profile from its start. Fails, saying what there is instead, if
 * the series, the value or a frame in the window is not there. */
hcen_status hcen_take_snapshot(hcen_profile *profile,
                               const hcen_selection *selection,
                               hcen_snapshot *snapshot, hcen_error *error);
void hcen_snapshot_free(hcen_snapshot *snapshot);

/* Multiplies its values to bring them to a larger scale. */
void hcen_snapshot_rescale(hcen_snapshot *snapshot, uint64_t scale);

/* The values of the bucket with this index, or NULL if all are zero. */
const uint64_t *hcen_snapshot_row(const hcen_snapshot *snapshot, size_t bucket);

/* Whether it shows one frame, rather than counts over a stretch of time. */
bool hcen_snapshot_is_level(const hcen_snapshot *snapshot);

/* Addition that stops at the largest value, so a total never wraps. */
static inline uint64_t hcen_sum(uint64_t a, uint64_t b) {
  return a > UINT64_MAX - b ? UINT64_MAX : a + b;
}

static inline uint64_t hcen_product(uint64_t a, uint64_t b) {
  return b && a > UINT64_MAX / b ? UINT64_MAX : a * b;
}

static inline uint64_t hcen_distance(uint64_t a, uint64_t b) {
  return a > b ? a - b : b - a;
}

/* The sum of one value over a frame's rows. */
uint64_t hcen_frame_total(const hcen_frame *frame, size_t value);

/* The default of `hcen_selection.value`. */
size_t hcen_main_value(const hcen_series_info *series);

#endif

#include "lib/findings/shape.h"

#include <math.h>
#include <string.h>

#include "lib/findings/trend.h"

/* A program's exit lies in this last share of the run, and it rests at the
 * bottom for less than the next. */
static const double EXIT_SHARE = 1.0 / 6;
static const double REST_SHARE = 1.0 / 16;
/* How many times faster a start-up climbs than what follows. */
static const double STEEPER = 3;
enum { LEAST_AFTER_START_UP = 4 };
/* A history is level if its range is within this share of its peak. */
static const double LEVEL_SHARE = 0.05;

size_t hcen_count_before_exit(const hcen_history *history) {
  size_t count = history->count;
  if (count < HCEN_SHAPE_MIN_SAMPLES) return count;
  size_t top =
      hcen_history_find(history, hcen_history_seconds(history, 1 - EXIT_SHARE));
  top = top > HCEN_SHAPE_MIN_SAMPLES - 1 ? top - 1 : HCEN_SHAPE_MIN_SAMPLES - 2;
  for (size_t i = top + 1; i < count; i++) {
    if (history->samples[i].bytes >= history->samples[top].bytes) top = i;
  }
  double end = hcen_history_last(history).bytes;
  double fall = history->samples[top].bytes - end;
  size_t started =
      hcen_history_find(history, hcen_history_seconds(history, 1.0 / 3));
  if (fall <= 2 * hcen_history_deepest_fall(history, started, top + 1)) {
    bool is_lowest = started + 1 < count &&
                     end < hcen_history_least(history, started, count - 1);
    return count - is_lowest;
  }
  /* With frames far apart, the fall may have come much earlier. */
  bool is_long =
      history->samples[top].seconds < hcen_history_seconds(history, 0.8);
  if (is_long && fall < hcen_history_range(history) / 2) return count;
  size_t bottom = top;
  while (history->samples[bottom].bytes > end + fall / 10) bottom++;
  bool rests = (is_long && bottom + 1 < count) ||
               history->samples[bottom].seconds <
                   hcen_history_seconds(history, 1 - REST_SHARE);
  return rests ? count : top + 1;
}

static double rate_between(const hcen_history *history, size_t first,
                           size_t last) {
  const hcen_sample *a = &history->samples[first], *b = &history->samples[last];
  return b->seconds > a->seconds
             ? (b->bytes - a->bytes) / (b->seconds - a->seconds)
             : 0;
}

/* A start-up is a climb from the first frame that is much steeper than all that
 * follows, and ends in a sharp bend in the first half of the run. */
static size_t count_start_up(const hcen_history *history) {
  size_t last = history->count - 1, bend = 0;
  for (size_t i = 1; i < last; i++) {
    if (history->samples[i].seconds > hcen_history_seconds(history, 0.5)) break;
    double climb = history->samples[i].bytes - history->samples[0].bytes;
    double later = STEEPER * fmax(rate_between(history, i, last), 0);
    bool is_early =
        history->samples[i].seconds < hcen_history_seconds(history, EXIT_SHARE);
    if (rate_between(history, i - 1, i) >
            2 * fmax(later / STEEPER, rate_between(history, i, i + 1)) &&
        rate_between(history, 0, is_early ? i : (i + 1) / 2) >
            fmax(later, rate_between(history, 0, i) / STEEPER) &&
        climb > hcen_history_range(history) / 4 &&
        climb > 4 * hcen_history_deepest_fall(history, 0, history->count)) {
      bend = i;
    }
  }
  return bend;
}

static hcen_shape rise_after(const hcen_history *history, size_t bend) {
  hcen_sample from = history->samples[bend], to = hcen_history_last(history);
  if (to.bytes - from.bytes <= LEVEL_SHARE * to.bytes) return (hcen_shape){0};
  return (hcen_shape){
      .doubt = HCEN_DOUBT_FEW,
      .rise_bytes = to.bytes - from.bytes,
      .bytes_per_second = rate_between(history, bend, history->count - 1),
      .from_seconds = from.seconds,
      .to_seconds = to.seconds};
}

/* A start-up is no part of a leak. Growth makes censuses due, so it may also
 * have so many of the frames that it would pass for the usual rate. */
static hcen_shape trend_after_start_up(const hcen_history *history,
                                       size_t rivals) {
  size_t bend = count_start_up(history);
  if (history->count - bend < LEAST_AFTER_START_UP)
    return rise_after(history, bend);
  hcen_shape whole = hcen_trend_of(history, rivals);
  double crowded = (double)bend / (double)(history->count - 1) - EXIT_SHARE;
  bool is_crowded =
      history->samples[bend].seconds < hcen_history_seconds(history, crowded);
  if (!bend ||
      (!whole.kind && (!is_crowded || whole.doubt == HCEN_DOUBT_SLOWING)))
    return whole;
  hcen_history started = {.count = history->count - bend};
  memcpy(started.samples, history->samples + bend,
         started.count * sizeof(hcen_sample));
  return hcen_trend_of(&started, rivals);
}

/* A frame far below both its neighbours, if there is only one such, caught a
 * structure while it was being moved. */
static void leave_out_lone_dip(hcen_history *history) {
  double deepest = 0;
  size_t at = 0;
  for (size_t i = 1; i + 1 < history->count; i++) {
    const hcen_sample *sample = &history->samples[i];
    double dip = fmin(sample[-1].bytes, sample[1].bytes) - sample->bytes;
    if (dip <= deepest || sample[1].bytes < sample[-1].bytes) continue;
    deepest = dip;
    at = i;
  }
  if (deepest <= 3 * hcen_history_deepest_fall(history, 0, at) ||
      deepest <= 3 * hcen_history_deepest_fall(history, at, history->count)) {
    return;
  }
  for (history->count--; at < history->count; at++) {
    history->samples[at] = history->samples[at + 1];
  }
}

/* When the history first comes to `share` of its range. */
static double seconds_to_reach(const hcen_history *history, double share) {
  double bytes = hcen_history_least(history, 0, history->count) +
                 share * hcen_history_range(history);
  size_t i = 0;
  while (history->samples[i].bytes < bytes) i++;
  return history->samples[i].seconds;
}

static hcen_shape_kind kind_without_drops(const hcen_history *history) {
  double reached[10];
  for (int tenth = 0; tenth < 10; tenth++) {
    reached[tenth] = seconds_to_reach(history, tenth / 10.0);
  }
  if (reached[9] > hcen_history_seconds(history, 0.88))
    return HCEN_SHAPE_LATE_RISE;
  /* A step has a pause before it, a warm-up climbs from the start. */
  double pause = 0;
  for (int tenth = 0; tenth < 8; tenth++) {
    pause = fmax(pause, reached[tenth + 1] - reached[tenth]);
  }
  bool late = reached[8] > hcen_history_seconds(history, 0.2);
  return late && pause > (reached[8] - reached[1]) / 2.5 ? HCEN_SHAPE_STEP
                                                         : HCEN_SHAPE_WARM_UP;
}

/* Whether it climbs in most frames, so that its falls are sudden. */
static bool mostly_climbs(const hcen_history *history) {
  size_t climbs = 0, falls = 0;
  for (size_t i = 1; i < history->count; i++) {
    climbs += history->samples[i].bytes > history->samples[i - 1].bytes;
    falls += history->samples[i].bytes < history->samples[i - 1].bytes;
  }
  return climbs > 2 * falls;
}

static hcen_shape_kind healthy_kind(const hcen_history *history) {
  double most = hcen_history_most(history, 0, history->count);
  double range = hcen_history_range(history);
  if (range <= LEVEL_SHARE * most) return HCEN_SHAPE_LEVEL;
  double much = HCEN_DROP_SHARE * range;
  hcen_drops drops;
  hcen_history_drops(history, much, &drops);
  if (drops.troughs.count == 0) return kind_without_drops(history);
  if (drops.troughs.count > 1 ||
      hcen_history_last(history).bytes - drops.troughs.samples[0].bytes >
          much) {
    return mostly_climbs(history) ? HCEN_SHAPE_SAWTOOTH : HCEN_SHAPE_WANDERING;
  }
  if (most - history->samples[0].bytes > much) return HCEN_SHAPE_SPIKE;
  for (size_t i = 1; i < history->count; i++) {
    if (hcen_history_deepest_fall(history, i - 1, i + 1) > range / 2)
      return HCEN_SHAPE_STEP;
  }
  return HCEN_SHAPE_FALLING;
}

hcen_shape hcen_shape_of(const hcen_history *history, size_t rivals) {
  if (history->count < HCEN_SHAPE_MIN_SAMPLES) return (hcen_shape){0};
  hcen_history judged = *history;
  judged.count = hcen_count_before_exit(history);
  double exit_share =
      history->count - judged.count > 2 ? 2 * REST_SHARE : 2 * EXIT_SHARE;
  bool slow_exit = hcen_history_last(&judged).seconds <
                   hcen_history_seconds(history, 1 - exit_share);
  leave_out_lone_dip(&judged);
  hcen_shape shape = trend_after_start_up(&judged, rivals);
  size_t rising = judged.count - hcen_history_find(&judged, shape.from_seconds);
  if (shape.kind && rising < HCEN_SHAPE_MIN_SAMPLES - 1)
    shape.doubt = HCEN_DOUBT_FEW;
  if (shape.kind && slow_exit) shape.doubt = HCEN_DOUBT_FREED;
  if (hcen_history_last(&judged).seconds <
      hcen_history_seconds(history, 1 - 2 * EXIT_SHARE))
    shape.kind = HCEN_SHAPE_UNKNOWN;
  if (!shape.kind) shape.kind = healthy_kind(slow_exit ? history : &judged);
  return shape;
}

hcen_shape hcen_band_shape(const hcen_timeline *timeline, size_t band) {
  size_t columns = hcen_timeline_column_count(timeline);
  size_t stride = (columns + HCEN_HISTORY_CAPACITY - 1) / HCEN_HISTORY_CAPACITY;
  hcen_history history;
  history.count = 0;
  double latest = 0; /* A recorder's clock is the host's, and may step back. */
  for (size_t column = 0; column < columns; column++) {
    double low = (double)hcen_timeline_cell_at(timeline, band, column).low;
    latest =
        fmax(latest,
             (double)hcen_timeline_column_at(timeline, column)->first_ns / 1e9);
    if (column % stride == 0)
      hcen_history_append(&history, (hcen_sample){latest, low});
    double *bytes = &history.samples[history.count - 1].bytes;
    *bytes = fmin(*bytes, low);
  }
  return hcen_shape_of(&history, 1);
}

bool hcen_shape_leaks(hcen_shape_kind kind) {
  return kind == HCEN_SHAPE_GROWING || kind == HCEN_SHAPE_RISING_FLOOR;
}

const char *hcen_shape_word(hcen_shape_kind kind) {
  static const char *const words[] = {
      [HCEN_SHAPE_UNKNOWN] = "unknown",
      [HCEN_SHAPE_LEVEL] = "level",
      [HCEN_SHAPE_GROWING] = "growing",
      [HCEN_SHAPE_RISING_FLOOR] = "rising-floor",
      [HCEN_SHAPE_WARM_UP] = "warm-up",
      [HCEN_SHAPE_STEP] = "step",
      [HCEN_SHAPE_SAWTOOTH] = "sawtooth",
      [HCEN_SHAPE_WANDERING] = "wandering",
      [HCEN_SHAPE_SPIKE] = "spike",
      [HCEN_SHAPE_FALLING] = "falling",
      [HCEN_SHAPE_LATE_RISE] = "late-rise",
  };
  return words[kind];
}

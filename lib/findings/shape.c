#include "lib/findings/shape.h"

#include <math.h>

#include "lib/findings/floor.h"

/* A wind-down lies in this last share of the run. Until the very end, it climbs
 * by no more than a share of the range on its way down. */
static const double WIND_DOWN_SHARE = 0.25;
static const double VERY_END_SHARE = 0.1;
static const double WIND_DOWN_RIPPLE = 0.1;
/* A history is level if its range is within this share of its peak. */
static const double LEVEL_SHARE = 0.05;
/* A drop counts if it has this share of the deepest, or of the range. */
static const double DROP_SHARE = 0.3;
/* A trough is seen up to one frame late, so troughs can seem to rise by as much
 * as one frame adds. A real rise is this many times more. */
static const double TROUGH_MARGIN = 1.5;

enum { MIN_TROUGHS = 3 };

/* The part of a history that is judged. */
typedef struct stretch {
  const hcen_sample *samples;
  size_t count;
  double least;
  double most;
} stretch;

/* Where a history falls and turns up again, or ends low. */
typedef struct drops {
  size_t count;
  hcen_sample troughs[HCEN_HISTORY_CAPACITY];
  double depths[HCEN_HISTORY_CAPACITY];
} drops;

static size_t columns_per_sample(const hcen_timeline *timeline) {
  return (hcen_timeline_column_count(timeline) + HCEN_HISTORY_CAPACITY - 1) /
         HCEN_HISTORY_CAPACITY;
}

void hcen_history_start(hcen_history *history, const hcen_timeline *timeline) {
  size_t columns = hcen_timeline_column_count(timeline);
  size_t stride = columns_per_sample(timeline);
  double latest = 0;
  history->count = 0;
  for (size_t column = 0; column < columns; column += stride) {
    uint64_t time_ns = hcen_timeline_column_at(timeline, column)->first_ns;
    /* A recorder's clock is the host's, and may step back. */
    latest = fmax(latest, (double)time_ns / 1e9);
    history->samples[history->count++] = (hcen_sample){.seconds = latest};
  }
}

void hcen_history_add(hcen_history *history, const hcen_timeline *timeline,
                      size_t band) {
  size_t columns = hcen_timeline_column_count(timeline);
  size_t stride = columns_per_sample(timeline);
  size_t column = 0;
  for (size_t i = 0; i < history->count; i++) {
    uint64_t low = UINT64_MAX;
    uint64_t high = 0;
    for (; column < columns && column < (i + 1) * stride; column++) {
      hcen_timeline_cell cell = hcen_timeline_cell_at(timeline, band, column);
      if (cell.low < low) low = cell.low;
      if (cell.high > high) high = cell.high;
    }
    history->samples[i].low += (double)low;
    history->samples[i].high += (double)high;
  }
}

static stretch run_of(const hcen_sample *samples, size_t count) {
  stretch result = {samples, count, INFINITY, -INFINITY};
  for (size_t i = 0; i < count; i++) {
    result.least = fmin(result.least, samples[i].low);
    result.most = fmax(result.most, samples[i].high);
  }
  return result;
}

static double range_of(const stretch *run) { return run->most - run->least; }

double hcen_history_range(const hcen_history *history) {
  stretch whole = run_of(history->samples, history->count);
  return range_of(&whole);
}

static const hcen_sample *last_of(const stretch *run) {
  return &run->samples[run->count - 1];
}

static double seconds_at(const stretch *run, double share) {
  double start = run->samples[0].seconds;
  return start + share * (last_of(run)->seconds - start);
}

static stretch without_wind_down(const stretch *whole) {
  const hcen_sample *samples = whole->samples;
  double earliest = seconds_at(whole, 1 - WIND_DOWN_SHARE);
  double very_end = seconds_at(whole, 1 - VERY_END_SHARE);
  double ripple = WIND_DOWN_RIPPLE * range_of(whole);
  size_t top = whole->count - 1;
  for (size_t i = top; i >= HCEN_SHAPE_MIN_SAMPLES - 1; i--) {
    if ((samples[i - 1].seconds + samples[i].seconds) / 2 < earliest) break;
    if (samples[i - 1].seconds < very_end &&
        samples[i - 1].low < samples[top].low - ripple) {
      break;
    }
    if (samples[i - 1].low > samples[top].low) top = i - 1;
  }
  stretch after = run_of(samples + top, whole->count - top);
  double fall = samples[top].low - after.least;
  if (fall <= ripple / 4) return *whole;
  /* A small fall may be jitter, and its top must not end the run on a rise. */
  bool may_be_jitter = fall <= ripple && top >= HCEN_SHAPE_MIN_SAMPLES;
  return run_of(samples, may_be_jitter ? top : top + 1);
}

static double deepest_drop(const stretch *run) {
  double peak = -INFINITY;
  double deepest = 0;
  for (size_t i = 0; i < run->count; i++) {
    deepest = fmax(deepest, peak - run->samples[i].low);
    peak = fmax(peak, run->samples[i].high);
  }
  return deepest;
}

static void find_drops(const stretch *run, double least_depth, drops *found) {
  double peak = run->samples[0].high;
  bool falling = false;
  found->count = 0;
  for (size_t i = 1; i < run->count; i++) {
    const hcen_sample *sample = &run->samples[i];
    bool begins = !falling && peak - sample->low > least_depth;
    if (begins) found->count++;
    falling = falling || begins;
    if (!falling) {
      peak = fmax(peak, sample->high);
      continue;
    }
    size_t last = found->count - 1;
    if (begins || sample->low < found->troughs[last].low) {
      found->troughs[last] = *sample;
      found->depths[last] = peak - sample->low;
    }
    if (sample->high - found->troughs[last].low > least_depth) {
      falling = false;
      peak = sample->high;
    }
  }
}

/* The drops that recur. One that is far deeper than the rest, as when a program
 * frees what it needed to start, must not hide them. */
static void find_teeth(const stretch *run, drops *teeth) {
  find_drops(run, DROP_SHARE * deepest_drop(run), teeth);
  if (teeth->count == 0 || teeth->count >= MIN_TROUGHS) return;
  size_t first = 0;
  while (run->samples[first].seconds < seconds_at(run, 0.25)) first++;
  stretch late = run_of(run->samples + first, run->count - first);
  find_drops(&late, DROP_SHARE * deepest_drop(&late), teeth);
}

/* How much one frame adds, when it adds much. */
static double large_increase(const stretch *run) {
  double increases[HCEN_HISTORY_CAPACITY];
  size_t count = 0;
  for (size_t i = 1; i < run->count; i++) {
    double increase = run->samples[i].low - run->samples[i - 1].low;
    if (increase > 0) increases[count++] = increase;
  }
  return hcen_quantile(increases, count, 0.75);
}

/* A rise that starts late and only climbs back to an earlier peak is the last
 * tooth of a sawtooth. */
static bool only_regains(const stretch *run, const hcen_rise *rise) {
  if (rise->from_seconds < seconds_at(run, 0.25)) return false;
  double bar = last_of(run)->low - rise->bytes / 4 - large_increase(run);
  double until = (rise->from_seconds + rise->to_seconds) / 2;
  for (size_t i = 0; i < run->count && run->samples[i].seconds < until; i++) {
    if (run->samples[i].high > bar) return true;
  }
  return false;
}

/* A history that is often far above its floor swings, and only its troughs say
 * where the floor is. A brief spike does not count. */
static bool swings(const stretch *run, const hcen_floor *floor, double rise) {
  size_t late = 0;
  size_t far_above = 0;
  for (size_t i = 0; i < run->count; i++) {
    if (run->samples[i].seconds < seconds_at(run, 1.0 / 3)) continue;
    late++;
    far_above += run->samples[i].low - floor->bytes[i] > rise / 5;
  }
  return 5 * far_above > late;
}

static hcen_rise rise_of_samples(const stretch *run) {
  hcen_floor floor;
  hcen_floor_of(&floor, run->samples, run->count);
  hcen_rise rise = hcen_floor_steady_rise(&floor);
  if (rise.bytes == 0 || !hcen_floor_rises_often(&floor)) {
    rise = hcen_floor_staircase(&floor);
  }
  bool real = rise.bytes > 0 && !only_regains(run, &rise) &&
              !swings(run, &floor, rise.bytes);
  return real ? rise : (hcen_rise){0};
}

/* A sawtooth climbs slowly and falls at once. */
static bool falls_quickly(const stretch *run) {
  double trifle = range_of(run) / 1000;
  size_t ups = 0;
  size_t downs = 0;
  for (size_t i = 1; i < run->count; i++) {
    double change = run->samples[i].high - run->samples[i - 1].high;
    ups += change > trifle;
    downs += change < -trifle;
  }
  return ups >= 2 * downs;
}

static hcen_rise rise_of_troughs(const stretch *run, const drops *teeth,
                                 double depth) {
  hcen_rise none = {0};
  const hcen_sample *last = &teeth->troughs[teeth->count - 1];
  if (last->seconds < seconds_at(run, 0.6)) return none;
  hcen_floor floor;
  hcen_floor_of(&floor, teeth->troughs, teeth->count);
  double frame_gain = large_increase(run);
  /* One step, and the timing of frames, must not explain it all. */
  if (hcen_floor_gain_beside_largest(&floor) <= frame_gain) return none;
  hcen_rise rise = hcen_floor_steady_rise(&floor);
  /* The troughs of a history that wanders are as uneven as they are deep. */
  double unevenness = falls_quickly(run) ? 0 : depth;
  double doubt = TROUGH_MARGIN * fmax(frame_gain, unevenness);
  return rise.bytes > doubt ? rise : hcen_floor_rough_rise(&floor, doubt / 2);
}

static hcen_shape shape_from(hcen_shape_kind kind, hcen_rise rise) {
  return (hcen_shape){
      .kind = kind,
      .rise_bytes = rise.bytes,
      .bytes_per_second = rise.bytes / (rise.to_seconds - rise.from_seconds),
      .from_seconds = rise.from_seconds,
      .to_seconds = rise.to_seconds,
  };
}

/* A shape that leaks, or else HCEN_SHAPE_UNKNOWN. */
static hcen_shape leaking_shape(const stretch *run) {
  if (last_of(run)->seconds <= run->samples[0].seconds) return (hcen_shape){0};
  drops teeth;
  find_teeth(run, &teeth);
  hcen_rise rise = rise_of_samples(run);
  hcen_shape_kind kind = HCEN_SHAPE_GROWING;
  if (teeth.count >= MIN_TROUGHS) {
    double depth = hcen_quantile(teeth.depths, teeth.count, 0.5);
    if (depth > rise.bytes / 20) kind = HCEN_SHAPE_RISING_FLOOR;
    if (depth > rise.bytes / 3) rise = rise_of_troughs(run, &teeth, depth);
  }
  bool rises = rise.bytes > 0 && rise.to_seconds > rise.from_seconds;
  return rises ? shape_from(kind, rise) : (hcen_shape){0};
}

/* What looks like a wind-down may be the last drop of a sawtooth, whose trough
 * is evidence too. */
static hcen_shape rising_floor_shape(const stretch *whole) {
  hcen_shape shape = leaking_shape(whole);
  return shape.kind == HCEN_SHAPE_RISING_FLOOR ? shape : (hcen_shape){0};
}

/* A steady fall is growth upside down. */
static hcen_shape falling_shape(const stretch *run) {
  hcen_sample mirror[HCEN_HISTORY_CAPACITY];
  size_t first = 0;
  while (run->samples[first].high < run->most) first++;
  size_t count = run->count - first;
  if (run->samples[first].seconds > seconds_at(run, 0.4) ||
      count < HCEN_SHAPE_MIN_SAMPLES - 1) {
    return (hcen_shape){0};
  }
  for (size_t i = 0; i < count; i++) {
    const hcen_sample *sample = &run->samples[first + i];
    mirror[i] = (hcen_sample){sample->seconds, -sample->high, -sample->low};
  }
  stretch mirrored = run_of(mirror, count);
  hcen_shape shape = leaking_shape(&mirrored);
  if (shape.kind != HCEN_SHAPE_GROWING) return (hcen_shape){0};
  shape.kind = HCEN_SHAPE_FALLING;
  shape.rise_bytes = -shape.rise_bytes;
  shape.bytes_per_second = -shape.bytes_per_second;
  return shape;
}

/* When the history first comes to `share` of its range. */
static double seconds_to_reach(const stretch *run, double share) {
  size_t i = 0;
  while (run->samples[i].high < run->least + share * range_of(run)) i++;
  return run->samples[i].seconds;
}

static hcen_shape_kind kind_without_drops(const stretch *run) {
  if (seconds_to_reach(run, 0.9) > seconds_at(run, 0.88)) {
    return HCEN_SHAPE_LATE_RISE;
  }
  /* A step has a pause before it, a warm-up climbs from the start. */
  double pause = seconds_to_reach(run, 0.85) - seconds_to_reach(run, 0.1);
  double longest = seconds_to_reach(run, 0.1) - run->samples[0].seconds;
  for (int tenth = 1; tenth < 8; tenth++) {
    longest = fmax(longest, seconds_to_reach(run, (tenth + 1) / 10.0) -
                                seconds_to_reach(run, tenth / 10.0));
  }
  bool late = seconds_to_reach(run, 0.85) > seconds_at(run, 0.2);
  return late && longest > pause / 2 ? HCEN_SHAPE_STEP : HCEN_SHAPE_WARM_UP;
}

static hcen_shape_kind healthy_kind(const stretch *run) {
  if (range_of(run) <= LEVEL_SHARE * run->most) return HCEN_SHAPE_LEVEL;
  double much = DROP_SHARE * range_of(run);
  drops found;
  find_drops(run, much, &found);
  if (found.count == 0) return kind_without_drops(run);
  if (found.count > 1 || last_of(run)->high - found.troughs[0].low > much) {
    return falls_quickly(run) ? HCEN_SHAPE_SAWTOOTH : HCEN_SHAPE_WANDERING;
  }
  bool rose = run->most - run->samples[0].low > much;
  return rose ? HCEN_SHAPE_SPIKE : HCEN_SHAPE_STEP;
}

hcen_shape hcen_shape_of(const hcen_history *history) {
  hcen_shape shape = {0};
  if (history->count < HCEN_SHAPE_MIN_SAMPLES) return shape;
  stretch whole = run_of(history->samples, history->count);
  stretch judged = without_wind_down(&whole);
  if (range_of(&judged) > 0) {
    shape = leaking_shape(&judged);
    if (shape.kind == HCEN_SHAPE_UNKNOWN && judged.count < whole.count) {
      shape = rising_floor_shape(&whole);
    }
    if (shape.kind == HCEN_SHAPE_UNKNOWN) shape = falling_shape(&judged);
  }
  if (shape.kind == HCEN_SHAPE_UNKNOWN) shape.kind = healthy_kind(&judged);
  return shape;
}

hcen_shape hcen_band_shape(const hcen_timeline *timeline, size_t band) {
  hcen_history history;
  hcen_history_start(&history, timeline);
  hcen_history_add(&history, timeline, band);
  return hcen_shape_of(&history);
}

uint64_t hcen_whole_bytes(double bytes) {
  return bytes < 0x1p64 ? (uint64_t)round(fmax(bytes, 0)) : UINT64_MAX;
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

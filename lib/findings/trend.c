#include "lib/findings/trend.h"

#include <math.h>

#include "lib/base/compiler.h"

/* A rise must be this many standard errors. */
static const double ERRORS = 5;
/* A change is a jump past this many deviations of the changes. Neither a jump
 * nor a rise counts below a share of the history's peak. */
static const double JUMP_DEVIATIONS = 4;
static const double LEAST_SHARE = 0.01;
/* A step takes at most this share of the run, unless it takes one frame. */
static const double STEP_SHARE = 1.0 / 12;
/* Growth fades if its last third has less than this share of the middle one. */
static const double FADING = 0.7;

enum { INNOCENT_STEPS = 3, LEAST_TROUGHS = 3 };

typedef struct trial {
  const hcen_history *history;
  hcen_history floor;
  double errors; /* That a rise must reach. */
  double least;  /* Bytes. */
  double noise;  /* The robust deviation of the changes, in bytes. */
  double jump;   /* Bytes. */
  double rate;   /* The median, of frame to frame. */
} trial;

/* Frames in a row over which a history jumps. */
typedef struct step {
  size_t first, last;
  double bytes;
} step;

static hcen_shape rise_of(hcen_shape_kind kind, double slope, double from,
                          double to) {
  return (hcen_shape){.kind = kind,
                      .rise_bytes = slope * (to - from),
                      .bytes_per_second = slope,
                      .from_seconds = from,
                      .to_seconds = to};
}

static hcen_shape doubted(hcen_shape shape, hcen_doubt doubt) {
  shape.kind = HCEN_SHAPE_UNKNOWN;
  shape.doubt = doubt;
  return shape;
}

/* Near the threshold, either answer is in doubt. */
static hcen_shape weighed(hcen_shape shape, double error, double errors) {
  double bar = errors * error;
  if (shape.bytes_per_second < 0.8 * bar) return (hcen_shape){0};
  if (shape.bytes_per_second < bar) return doubted(shape, HCEN_DOUBT_NOISE);
  if (shape.bytes_per_second < 1.2 * bar) shape.doubt = HCEN_DOUBT_NOISE;
  return shape;
}

static hcen_sample change_at(const hcen_history *history, size_t i) {
  const hcen_sample *after = &history->samples[i];
  return (hcen_sample){after->seconds - after[-1].seconds,
                       after->bytes - after[-1].bytes};
}

static void measure_noise(trial *test) {
  const hcen_history *history = test->history;
  double values[HCEN_HISTORY_CAPACITY];
  size_t count = 0;
  for (size_t i = 1; i < history->count; i++) {
    hcen_sample change = change_at(history, i);
    if (change.seconds > 0) values[count++] = change.bytes / change.seconds;
  }
  test->rate = hcen_quantile(values, count, 0.5);
  for (size_t i = 1; i < history->count; i++) {
    hcen_sample change = change_at(history, i);
    values[i - 1] = fabs(change.bytes - test->rate * change.seconds);
  }
  test->noise = 1.4826 * hcen_quantile(values, history->count - 1, 0.5);
  test->jump = fmax(JUMP_DEVIATIONS * test->noise, test->least / 10);
}

static size_t find_steps(const trial *test, const hcen_history *history,
                         step *steps) {
  double longest = STEP_SHARE * hcen_history_span(history);
  size_t count = 0;
  for (size_t i = 1; i < history->count; i++) {
    hcen_sample change = change_at(history, i);
    double usual = fmax(test->rate, 0) * change.seconds;
    if (change.bytes - usual <= fmax(test->jump, usual)) continue;
    step *open = count ? &steps[count - 1] : NULL;
    if (!open || history->samples[i].seconds -
                         history->samples[open->first + 1].seconds >
                     longest) {
      open = &steps[count++];
      *open = (step){.first = i - 1};
    }
    open->last = i;
    open->bytes += change.bytes - usual;
  }
  return count;
}

/* Test 1: the floor goes up in steps, which neither shrink nor have stopped. */
static hcen_shape stairs(const trial *test) {
  const hcen_history *floor = &test->floor;
  step found[HCEN_HISTORY_CAPACITY];
  size_t count = find_steps(test, floor, found);
  /* A climb from the very start is a warm-up. */
  const step *steps = found;
  size_t warm = 0;
  for (; count > 0 && steps->first == warm; count--) warm = steps++->last;
  if (count < INNOCENT_STEPS) return (hcen_shape){0};
  const step *last = &steps[count - 1];
  bool doubles = last->bytes > 1.5 * last[-1].bytes &&
                 last[-1].bytes > 1.5 * last[-2].bytes;
  if (count == INNOCENT_STEPS && !doubles) return (hcen_shape){0};

  double early = 0, late = 0, gap = 0;
  for (size_t i = 0; i < count; i++) {
    if (i < count / 2) early += steps[i].bytes;
    if (i >= count - count / 2) late += steps[i].bytes;
    if (i == 0) continue;
    gap = fmax(gap, floor->samples[steps[i].last].seconds -
                        floor->samples[steps[i - 1].last].seconds);
  }
  hcen_sample from = floor->samples[warm];
  hcen_sample to = hcen_history_last(floor);
  double latest = floor->samples[last->last].seconds;
  double spread = latest - floor->samples[steps[0].first].seconds;
  double gain = to.bytes - from.bytes;
  bool has_stopped =
      to.seconds - latest > (doubles ? 2.5 : 1.5) * gap ||
      (!doubles && to.seconds - latest > hcen_history_span(floor) / 3);
  if (spread < hcen_history_span(floor) / 4 || early + late < gain / 3 ||
      late < early / 2 || has_stopped ||
      hcen_history_deepest_fall(test->history, 0, floor->count) > gain / 4) {
    return (hcen_shape){0};
  }
  hcen_shape shape =
      rise_of(HCEN_SHAPE_GROWING, gain / (to.seconds - from.seconds),
              from.seconds, to.seconds);
  if (last->last - steps->first < HCEN_SHAPE_MIN_SAMPLES - 1)
    shape.doubt = HCEN_DOUBT_FEW;
  return shape;
}

/* How much a frame adds after the latest trough that two frames follow. */
static double climb_of_a_frame(const hcen_history *history,
                               const hcen_history *troughs) {
  for (size_t i = troughs->count; i-- > 0;) {
    size_t at = hcen_history_find(history, troughs->samples[i].seconds);
    if (at + 2 >= history->count) continue;
    double first = change_at(history, at + 1).bytes;
    double second = change_at(history, at + 2).bytes;
    return fmax(0, fmin((first + second) / 2, 2 * fmin(first, second)));
  }
  return 0;
}

/* The mean fall in the one frame before a trough. */
static double last_fall(const hcen_history *history,
                        const hcen_history *troughs) {
  double sum = 0;
  for (size_t i = 0; i < troughs->count; i++) {
    size_t at = hcen_history_find(history, troughs->samples[i].seconds);
    if (at > 0) sum -= change_at(history, at).bytes;
  }
  return sum / (double)troughs->count;
}

/* Test 2: it drops again and again, to troughs that rise, late ones too. */
static hcen_shape troughs_rise(const trial *test, const hcen_drops *drops) {
  const hcen_history *troughs = &drops->troughs;
  const hcen_history *history = test->history;
  size_t count = troughs->count;
  if (count < LEAST_TROUGHS ||
      hcen_history_span(troughs) < hcen_history_span(history) / 3) {
    return (hcen_shape){0};
  }
  hcen_line all = hcen_history_line(troughs, 0, count);
  hcen_line late = hcen_history_line(troughs, (count - 1) / 2, count);
  hcen_line early = hcen_history_line(troughs, 0, count / 2 + 1);
  if (all.slope * all.seconds < test->least ||
      late.slope + late.error < FADING * early.slope - early.error ||
      late.slope < all.slope / 4 || early.slope < all.slope / 4) {
    return (hcen_shape){0};
  }
  /* A few troughs of a history that wanders may line up by chance. */
  double depth = 0;
  for (size_t i = 0; i < count; i++) depth += drops->depths[i] / (double)count;
  bool wanders = last_fall(history, troughs) < depth * 0.75;
  all.error =
      fmax(all.error, wanders ? depth / all.seconds / sqrt((double)count) : 0);
  /* A trough is seen up to a frame late, and may seem to rise by that alone. */
  double lateness =
      1.5 * climb_of_a_frame(history, troughs) / all.seconds / ERRORS;
  return weighed(
      rise_of(HCEN_SHAPE_RISING_FLOOR, all.slope, history->samples[0].seconds,
              hcen_history_last(history).seconds),
      hypot(all.error,
            lateness + test->noise / all.seconds * sqrt(3 / (double)count) / 2),
      test->errors);
}

/* Leaves out what was given back later, and closes the largest steps. Returns
 * the share of the time that was left out. */
static double strip(const trial *test, double least_step, hcen_history *kept) {
  const hcen_history *history = test->history;
  double left_out = 0;
  kept->count = 0;
  for (size_t i = 0; i < history->count; i++) {
    if (history->samples[i].bytes - test->floor.samples[i].bytes <=
        2 * fmax(test->jump, test->least)) {
      hcen_history_append(kept, history->samples[i]);
    } else {
      left_out += change_at(history, i + 1).seconds;
    }
  }
  step steps[HCEN_HISTORY_CAPACITY];
  size_t count = find_steps(test, kept, steps);
  for (size_t closed = 0; closed < INNOCENT_STEPS && closed < count; closed++) {
    step *largest = steps;
    for (size_t i = 1; i < count; i++) {
      if (steps[i].bytes > largest->bytes) largest = &steps[i];
    }
    if (largest->bytes < least_step) break;
    double base = kept->samples[largest->first].bytes;
    double top = kept->samples[largest->last].bytes - largest->bytes;
    for (size_t i = largest->first + 1; i < kept->count; i++) {
      double *bytes = &kept->samples[i].bytes;
      *bytes = i < largest->last ? (base + top) / 2 : *bytes - largest->bytes;
    }
    largest->bytes = 0;
  }
  return left_out / hcen_history_span(history);
}

/* The line through the part between two shares, widened to two samples. */
static hcen_line line_between(const hcen_history *history, double from,
                              double to) {
  size_t first =
      hcen_history_find(history, hcen_history_seconds(history, from));
  size_t last = hcen_history_find(history, hcen_history_seconds(history, to));
  if (first == last && first > 0) first--;
  return hcen_history_line(history, first, last + 1);
}

static bool is_slower(hcen_line a, double share, hcen_line b) {
  return a.slope + hypot(a.error, share * b.error) < share * b.slope;
}

/* The size of a rise that has been found: from where it starts, with only the
 * steps that are a large part of the whole left out. */
static hcen_shape measure(const trial *test, hcen_shape shape) {
  hcen_history kept = {0};
  strip(test, hcen_history_range(&test->floor) / 4, &kept);
  double start = kept.samples[0].bytes;
  double resting =
      start + fmax((hcen_history_last(&kept).bytes - start) / 200, test->noise);
  size_t first = kept.count > 2 ? kept.count - 3 : 0;
  while (first > 0 && kept.samples[first].bytes > resting) first--;
  hcen_line line = hcen_history_line(&kept, first, kept.count);
  double steepest = hcen_history_range(&kept) / line.seconds;
  hcen_shape sized =
      rise_of(shape.kind, fmin(line.slope, steepest),
              kept.samples[first].seconds, hcen_history_last(&kept).seconds);
  sized.doubt = shape.doubt;
  return sized.rise_bytes >= test->least ? sized : (hcen_shape){0};
}

/* Test 3, of the part from a share of the run to its end. */
static hcen_shape slope_from(const trial *test, const hcen_history *kept,
                             double from, double errors) {
  size_t first =
      hcen_history_find(kept, hcen_history_seconds(test->history, from));
  if (kept->count - first < 4) return (hcen_shape){0};
  hcen_history part = {0};
  while (first < kept->count)
    hcen_history_append(&part, kept->samples[first++]);
  hcen_line all = hcen_history_line(&part, 0, part.count);
  if (all.slope * all.seconds < test->least / 4 ||
      all.seconds < (1 - from) * hcen_history_span(test->history) / 2) {
    return (hcen_shape){0};
  }
  hcen_line early = line_between(&part, 0, 0.5);
  hcen_line late = line_between(&part, 0.5, 1);
  hcen_line ending =
      line_between(&part, fmin(5.0 / 6, 1 - 1 / (7 * (1 - from))), 1);
  bool stopped = ending.slope < all.slope / 3 &&
                 ending.slope + 2 * ending.error < all.slope;
  if (stopped || late.slope <= 0) return (hcen_shape){0};

  hcen_shape shape =
      weighed(rise_of(HCEN_SHAPE_GROWING, all.slope, 0, 0),
              fmax(fmin(all.error, all.error_by_falls),
                   test->noise / all.seconds * fmin(1, 24 / (double)all.count)),
              errors);
  if (!shape.kind && !shape.doubt) return shape;
  if (from > 0.5 && early.slope < all.slope / 4)
    shape = doubted(shape, HCEN_DOUBT_RECENT);
  return measure(test, shape);
}

static bool fades(const hcen_history *kept) {
  hcen_line first = line_between(kept, 0, 1.0 / 3);
  hcen_line middle = line_between(kept, 1.0 / 3, 2.0 / 3);
  hcen_line last = line_between(kept, 2.0 / 3, 1);
  return is_slower(last, FADING, middle) && middle.slope < FADING * first.slope;
}

/* The last tooth of a sawtooth climbs too, but only to where others did. */
static bool only_regains(const trial *test, const hcen_history *troughs,
                         const hcen_shape *shape) {
  const hcen_history *history = test->history;
  if (troughs->count == 0) return false;
  hcen_sample trough = hcen_history_last(troughs);
  double end = hcen_history_last(history).bytes;
  double climb = fmin(shape->rise_bytes, end - trough.bytes);
  double peak =
      hcen_history_most(history, 0, hcen_history_find(history, trough.seconds));
  return end - peak < climb / 3 ||
         (troughs->count > 1 &&
          trough.bytes - troughs->samples[0].bytes < (end - trough.bytes) / 2);
}

static hcen_shape slope(const trial *test, const hcen_history *troughs) {
  static const struct {
    double from, more_errors;
  } parts[] = {{0, 1}, {0.5, 1.5}, {0.75, 1.75}};
  hcen_history kept;
  bool swings = strip(test, 0, &kept) > 0.25;
  hcen_shape best = {0};
  for (size_t i = 0; i < HCEN_COUNT_OF(parts) && !best.kind; i++) {
    hcen_shape shape = slope_from(test, &kept, parts[i].from,
                                  test->errors * parts[i].more_errors);
    if ((swings || parts[i].from > 0) && only_regains(test, troughs, &shape))
      continue;
    if (shape.kind || !best.doubt) best = shape;
  }
  return best.kind && fades(&kept) ? doubted(best, HCEN_DOUBT_SLOWING) : best;
}

/* A climb out of the quiet that is too short for any test. */
static hcen_shape recent_climb(const trial *test) {
  const hcen_history *history = test->history;
  size_t last = history->count - 1;
  size_t first = last;
  while (first > 0 && change_at(history, first).bytes > test->jump) first--;
  hcen_line line = hcen_history_line(history, first, last + 1);
  double rise = line.slope * line.seconds;
  if (last - first < 2 || first == 0 || rise < test->least ||
      hcen_history_deepest_fall(history, 0, first + 1) > rise / 4) {
    return (hcen_shape){0};
  }
  return doubted(
      rise_of(HCEN_SHAPE_UNKNOWN, line.slope, history->samples[first].seconds,
              history->samples[last].seconds),
      HCEN_DOUBT_RECENT);
}

static void find_drops(const trial *test, hcen_drops *drops) {
  const hcen_history *history = test->history;
  /* What a program frees after starting must not hide the drops that recur. */
  size_t started =
      hcen_history_find(history, hcen_history_seconds(history, 0.125));
  double deepest = hcen_history_deepest_fall(history, started, history->count);
  bool only_jitters = deepest < hcen_history_range(&test->floor) / 8 &&
                      deepest < 2 * test->jump;
  hcen_history_drops(
      history, only_jitters ? INFINITY : HCEN_DROP_SHARE * deepest, drops);
}

static int strength(const hcen_shape *shape) {
  return shape->kind ? 3 - (shape->doubt != HCEN_DOUBT_NONE)
                     : shape->doubt != HCEN_DOUBT_NONE;
}

hcen_shape hcen_trend_of(const hcen_history *history, size_t rivals) {
  /* The tail of Student's t, at the few degrees of freedom that a correlated
   * history has, falls as the fourth power. */
  trial test = {
      .history = history,
      .errors = ERRORS * pow(fmax((double)rivals, 1), 1.0 / 4),
      .least = LEAST_SHARE * hcen_history_most(history, 0, history->count)};
  hcen_history_floor(history, &test.floor);
  hcen_shape best = {0};
  if (hcen_history_span(history) <= 0 ||
      hcen_history_range(&test.floor) <= test.least)
    return best;
  measure_noise(&test);
  hcen_drops drops;
  find_drops(&test, &drops);
  hcen_shape shapes[] = {troughs_rise(&test, &drops), stairs(&test),
                         slope(&test, &drops.troughs), recent_climb(&test)};
  for (size_t i = 0; i < HCEN_COUNT_OF(shapes); i++) {
    if (strength(&shapes[i]) > strength(&best)) best = shapes[i];
  }
  if (best.kind && drops.troughs.count >= LEAST_TROUGHS)
    best.kind = HCEN_SHAPE_RISING_FLOOR;
  return best;
}

/* Bursts and the largest steps aside, the history has a slope that lasts. */
#include <math.h>

#include "lib/base/compiler.h"
#include "lib/findings/trial.h"

/* Leaves out what was given back later, and closes the largest steps. Returns
 * the share of the time that was left out. */
static double strip(const hcen_trial *test, double least_step,
                    hcen_history *kept) {
  const hcen_history *history = test->history;
  double left_out = 0;
  kept->count = 0;
  for (size_t i = 0; i < history->count; i++) {
    if (history->samples[i].bytes - test->floor.samples[i].bytes <=
        2 * fmax(test->jump, test->least)) {
      hcen_history_append(kept, history->samples[i]);
    } else {
      left_out += hcen_change_at(history, i + 1).seconds;
    }
  }
  hcen_step steps[HCEN_HISTORY_CAPACITY];
  size_t count = hcen_find_steps(test, kept, steps);
  for (size_t closed = 0; closed < HCEN_INNOCENT_STEPS && closed < count;
       closed++) {
    hcen_step *largest = steps;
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

/* The line through the part between two shares, widened if its samples span
 * under half of it: the last two frames of a run may be only a pause apart. */
static hcen_line line_between(const hcen_history *history, double from,
                              double to) {
  size_t first =
      hcen_history_find(history, hcen_history_seconds(history, from));
  size_t last = hcen_history_find(history, hcen_history_seconds(history, to));
  double seconds =
      history->samples[last].seconds - history->samples[first].seconds;
  if (first > 0 && seconds < (to - from) * hcen_history_span(history) / 2)
    first--;
  return hcen_history_line(history, first, last + 1);
}

static bool is_slower(hcen_line a, double share, hcen_line b) {
  return a.slope + hypot(a.error, share * b.error) < share * b.slope;
}

/* The size of a rise that has been found: from where it starts, with only the
 * steps that are a large part of the whole left out. */
static hcen_shape measure(const hcen_trial *test, hcen_shape shape) {
  hcen_history kept = {0};
  strip(test, hcen_history_range(&test->floor) / 4, &kept);
  double start = kept.samples[0].bytes;
  double resting =
      start + fmax((hcen_history_last(&kept).bytes - start) / 200, test->noise);
  size_t first = kept.count > 2 ? kept.count - 3 : 0;
  while (first > 0 && kept.samples[first].bytes > resting) first--;
  hcen_line line = hcen_history_line(&kept, first, kept.count);
  double steepest = hcen_history_range(&kept) / line.seconds;
  hcen_shape sized = hcen_rise_of(shape.kind, fmin(line.slope, steepest),
                                  kept.samples[first].seconds,
                                  hcen_history_last(&kept).seconds);
  sized.doubt = shape.doubt;
  return sized.rise_bytes >= test->least ? sized : (hcen_shape){0};
}

/* Of the part from a share of the run to its end. */
static hcen_shape slope_from(const hcen_trial *test, const hcen_history *kept,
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

  hcen_shape shape = hcen_weighed(
      hcen_rise_of(HCEN_SHAPE_GROWING, all.slope, 0, 0),
      fmax(fmin(all.error, all.error_by_falls),
           test->noise / all.seconds * fmin(1, 24 / (double)all.count)),
      errors);
  if (!shape.kind && !shape.doubt) return shape;
  if (from > 0.5 && early.slope < all.slope / 4)
    shape = hcen_doubted(shape, HCEN_DOUBT_RECENT);
  return measure(test, shape);
}

static bool fades(const hcen_history *kept) {
  hcen_line first = line_between(kept, 0, 1.0 / 3);
  hcen_line middle = line_between(kept, 1.0 / 3, 2.0 / 3);
  hcen_line last = line_between(kept, 2.0 / 3, 1);
  return is_slower(last, HCEN_FADING, middle) &&
         middle.slope < HCEN_FADING * first.slope;
}

/* The last tooth of a sawtooth climbs too, but only to where others did. */
static bool only_regains(const hcen_trial *test, const hcen_history *troughs,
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

hcen_shape hcen_test_slope(const hcen_trial *test,
                           const hcen_history *troughs) {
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
  return best.kind && fades(&kept) ? hcen_doubted(best, HCEN_DOUBT_SLOWING)
                                   : best;
}

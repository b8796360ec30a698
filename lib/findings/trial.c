#include "lib/findings/trial.h"

#include <math.h>

/* A change is a jump past this many deviations of the changes. Neither a jump
 * nor a rise counts below a share of the history's peak. */
static const double JUMP_DEVIATIONS = 4;
static const double LEAST_SHARE = 0.01;
/* A step takes at most this share of the run, unless it takes one frame. */
static const double STEP_SHARE = 1.0 / 12;

hcen_shape hcen_rise_of(hcen_shape_kind kind, double slope, double from,
                        double to) {
  return (hcen_shape){.kind = kind,
                      .rise_bytes = slope * (to - from),
                      .bytes_per_second = slope,
                      .from_seconds = from,
                      .to_seconds = to};
}

hcen_shape hcen_doubted(hcen_shape shape, hcen_doubt doubt) {
  shape.kind = HCEN_SHAPE_UNKNOWN;
  shape.doubt = doubt;
  return shape;
}

hcen_shape hcen_weighed(hcen_shape shape, double error, double errors) {
  double bar = errors * error;
  if (shape.bytes_per_second < 0.8 * bar) return (hcen_shape){0};
  if (shape.bytes_per_second < bar)
    return hcen_doubted(shape, HCEN_DOUBT_NOISE);
  if (shape.bytes_per_second < 1.2 * bar) shape.doubt = HCEN_DOUBT_NOISE;
  return shape;
}

hcen_sample hcen_change_at(const hcen_history *history, size_t i) {
  const hcen_sample *after = &history->samples[i];
  return (hcen_sample){after->seconds - after[-1].seconds,
                       after->bytes - after[-1].bytes};
}

static void measure_noise(hcen_trial *test) {
  const hcen_history *history = test->history;
  double values[HCEN_HISTORY_CAPACITY];
  size_t count = 0;
  for (size_t i = 1; i < history->count; i++) {
    hcen_sample change = hcen_change_at(history, i);
    if (change.seconds > 0) values[count++] = change.bytes / change.seconds;
  }
  test->rate = hcen_quantile(values, count, 0.5);
  for (size_t i = 1; i < history->count; i++) {
    hcen_sample change = hcen_change_at(history, i);
    values[i - 1] = fabs(change.bytes - test->rate * change.seconds);
  }
  test->noise = 1.4826 * hcen_quantile(values, history->count - 1, 0.5);
  test->jump = fmax(JUMP_DEVIATIONS * test->noise, test->least / 10);
}

size_t hcen_find_steps(const hcen_trial *test, const hcen_history *history,
                       hcen_step *steps) {
  double longest = STEP_SHARE * hcen_history_span(history);
  size_t count = 0;
  for (size_t i = 1; i < history->count; i++) {
    hcen_sample change = hcen_change_at(history, i);
    double usual = fmax(test->rate, 0) * change.seconds;
    if (change.bytes - usual <= fmax(test->jump, usual)) continue;
    hcen_step *open = count ? &steps[count - 1] : NULL;
    if (!open || history->samples[i].seconds -
                         history->samples[open->first + 1].seconds >
                     longest) {
      open = &steps[count++];
      *open = (hcen_step){.first = i - 1};
    }
    open->last = i;
    open->bytes += change.bytes - usual;
    open->largest_jump = fmax(open->largest_jump, change.bytes - usual);
  }
  return count;
}

bool hcen_trial_open(hcen_trial *test, const hcen_history *history,
                     size_t rivals) {
  /* The tail of Student's t, at the few degrees of freedom that a correlated
   * history has, falls as the fourth power. */
  *test = (hcen_trial){
      .history = history,
      .errors = HCEN_ERRORS * pow(fmax((double)rivals, 1), 1.0 / 4),
      .least = LEAST_SHARE * hcen_history_most(history, 0, history->count)};
  hcen_history_floor(history, &test->floor);
  if (hcen_history_span(history) <= 0 ||
      hcen_history_range(&test->floor) <= test->least) {
    return false;
  }
  measure_noise(test);
  return true;
}

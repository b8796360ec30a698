#include "lib/findings/trend.h"

#include <math.h>

#include "lib/base/compiler.h"
#include "lib/findings/trial.h"

/* A climb out of the quiet that is too short for any test. */
static hcen_shape recent_climb(const hcen_trial *test) {
  const hcen_history *history = test->history;
  size_t last = history->count - 1;
  size_t first = last;
  while (first > 0 && hcen_change_at(history, first).bytes > test->jump)
    first--;
  hcen_line line = hcen_history_line(history, first, last + 1);
  double rise = line.slope * line.seconds;
  if (last - first < 2 || first == 0 || rise < test->least ||
      hcen_history_deepest_fall(history, 0, first + 1) > rise / 4) {
    return (hcen_shape){0};
  }
  return hcen_doubted(hcen_rise_of(HCEN_SHAPE_UNKNOWN, line.slope,
                                   history->samples[first].seconds,
                                   history->samples[last].seconds),
                      HCEN_DOUBT_RECENT);
}

static void find_drops(const hcen_trial *test, hcen_drops *drops) {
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
  hcen_trial test;
  hcen_shape best = {0};
  if (!hcen_trial_open(&test, history, rivals)) return best;
  hcen_drops drops;
  find_drops(&test, &drops);
  hcen_shape shapes[] = {
      hcen_test_troughs(&test, &drops), hcen_test_stairs(&test),
      hcen_test_slope(&test, &drops.troughs), recent_climb(&test)};
  for (size_t i = 0; i < HCEN_COUNT_OF(shapes); i++) {
    if (strength(&shapes[i]) > strength(&best)) best = shapes[i];
  }
  if (best.kind && drops.troughs.count >= HCEN_LEAST_TROUGHS)
    best.kind = HCEN_SHAPE_RISING_FLOOR;
  return best;
}

/* The history drops again and again, to troughs that rise, late ones too. */
#include <math.h>

#include "lib/findings/trial.h"

/* How much a frame adds after the latest trough that two frames follow. */
static double climb_of_a_frame(const hcen_history *history,
                               const hcen_history *troughs) {
  for (size_t i = troughs->count; i-- > 0;) {
    size_t at = hcen_history_find(history, troughs->samples[i].seconds);
    if (at + 2 >= history->count) continue;
    double first = hcen_change_at(history, at + 1).bytes;
    double second = hcen_change_at(history, at + 2).bytes;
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
    if (at > 0) sum -= hcen_change_at(history, at).bytes;
  }
  return sum / (double)troughs->count;
}

hcen_shape hcen_test_troughs(const hcen_trial *test, const hcen_drops *drops) {
  const hcen_history *troughs = &drops->troughs;
  const hcen_history *history = test->history;
  size_t count = troughs->count;
  if (count < HCEN_LEAST_TROUGHS ||
      hcen_history_span(troughs) < hcen_history_span(history) / 3) {
    return (hcen_shape){0};
  }
  hcen_line all = hcen_history_line(troughs, 0, count);
  hcen_line late = hcen_history_line(troughs, (count - 1) / 2, count);
  hcen_line early = hcen_history_line(troughs, 0, count / 2 + 1);
  if (all.slope * all.seconds < test->least ||
      late.slope + late.error < HCEN_FADING * early.slope - early.error ||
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
      1.5 * climb_of_a_frame(history, troughs) / all.seconds / HCEN_ERRORS;
  return hcen_weighed(
      hcen_rise_of(HCEN_SHAPE_RISING_FLOOR, all.slope,
                   history->samples[0].seconds,
                   hcen_history_last(history).seconds),
      hypot(all.error,
            lateness + test->noise / all.seconds * sqrt(3 / (double)count) / 2),
      test->errors);
}

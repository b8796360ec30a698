/* The floor goes up in steps, which neither shrink nor have stopped. */
#include <math.h>

#include "lib/findings/trial.h"

hcen_shape hcen_test_stairs(const hcen_trial *test) {
  const hcen_history *floor = &test->floor;
  hcen_step found[HCEN_HISTORY_CAPACITY];
  size_t count = hcen_find_steps(test, floor, found);
  /* A climb from the very start is a warm-up. */
  const hcen_step *steps = found;
  size_t warm = 0;
  for (; count > 0 && steps->first == warm; count--) warm = steps++->last;
  if (count < HCEN_INNOCENT_STEPS) return (hcen_shape){0};
  const hcen_step *last = &steps[count - 1];
  /* Early doublings come so soon after each other that they make one step. */
  bool doubles = last->bytes > 1.5 * last[-1].bytes &&
                 last[-1].bytes > 1.5 * last[-2].largest_jump;
  if (count == HCEN_INNOCENT_STEPS && !doubles) return (hcen_shape){0};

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
  /* The first step ends a pause like the next. */
  double pause = floor->samples[steps[1].first].seconds -
                 floor->samples[steps[0].last].seconds;
  double start =
      fmax(from.seconds, floor->samples[steps[0].first].seconds - pause);
  hcen_shape shape = hcen_rise_of(
      HCEN_SHAPE_GROWING, gain / (to.seconds - start), start, to.seconds);
  if (last->last - steps->first < HCEN_SHAPE_MIN_SAMPLES - 1)
    shape.doubt = HCEN_DOUBT_FEW;
  return shape;
}

#include "lib/findings/floor.h"

#include <math.h>
#include <stdlib.h>

/* The run is cut into slices of equal time. The early ones may hold a warm-up,
 * so only the late ones are judged. */
enum { SLICES = 6, LATE_SLICES = 4, EARLY_SLICES = SLICES - LATE_SLICES };

/* A slice gains if it has this much of a typical slice's gain. */
static const double GAINING_SHARE = 0.2;
/* More than this many typical gains in one slice is a jump, not growth. */
static const double JUMP_FACTOR = 3;
/* Growth is dying away if the last third has less than both of these: a share
 * of the middle third's gain, and a share of the whole. The second keeps a leak
 * that a busy machine slows down. */
static const double LASTING_SHARE_OF_MIDDLE = 0.45;
static const double LASTING_SHARE_OF_WHOLE = 0.12;

/* Growth shows in many frames. Unless it comes in many spells, it also fills
 * this share of the late slices: a few tables that are loaded do not. */
enum { MIN_RISES = 5, MIN_SPELLS = 4 };
static const double RISING_SHARE = 0.4;

enum { STAIRS = 4 };
static const double STAIR_SHARE = 0.02;
/* A pause may be this many times the one before; doubling gives two. */
static const double PAUSE_GROWTH = 2.3;
/* Each step of a regrown array is at least this many times the last. */
static const double STAIR_GROWTH = 1.4;

static int compare_doubles(const void *left, const void *right) {
  double a = *(const double *)left;
  double b = *(const double *)right;
  return (a > b) - (a < b);
}

double hcen_quantile(double *values, size_t count, double share) {
  if (count == 0) return 0;
  qsort(values, count, sizeof *values, compare_doubles);
  return values[(size_t)lround(share * (double)(count - 1))];
}

void hcen_floor_of(hcen_floor *floor, const hcen_sample *samples,
                   size_t count) {
  double least = INFINITY;
  floor->count = count;
  for (size_t i = count; i-- > 0;) {
    least = fmin(least, samples[i].low);
    floor->seconds[i] = samples[i].seconds;
    floor->bytes[i] = least;
  }
}

static double end_seconds(const hcen_floor *floor) {
  return floor->seconds[floor->count - 1];
}

static double duration(const hcen_floor *floor) {
  return end_seconds(floor) - floor->seconds[0];
}

static double whole_gain(const hcen_floor *floor) {
  return floor->bytes[floor->count - 1] - floor->bytes[0];
}

static double increase_at(const hcen_floor *floor, size_t i) {
  return floor->bytes[i] - floor->bytes[i - 1];
}

static double gap_at(const hcen_floor *floor, size_t i) {
  return floor->seconds[i] - floor->seconds[i - 1];
}

static double slice_start(const hcen_floor *floor, size_t slice) {
  return floor->seconds[0] + duration(floor) * (double)slice / SLICES;
}

static double bytes_at(const hcen_floor *floor, double seconds) {
  for (size_t i = 1; i < floor->count; i++) {
    if (floor->seconds[i] <= seconds) continue;
    double share = (seconds - floor->seconds[i - 1]) / gap_at(floor, i);
    return floor->bytes[i - 1] + share * increase_at(floor, i);
  }
  return floor->bytes[floor->count - 1];
}

static size_t largest_increase(const hcen_floor *floor) {
  size_t largest = 1;
  for (size_t i = 2; i < floor->count; i++) {
    if (increase_at(floor, i) > increase_at(floor, largest)) largest = i;
  }
  return largest;
}

double hcen_floor_gain_beside_largest(const hcen_floor *floor) {
  return whole_gain(floor) - increase_at(floor, largest_increase(floor));
}

/* Cuts the largest increase down to the next largest if it stands out, or it
 * would be spread over the two slices that its frames fall in. */
static hcen_floor without_jump(const hcen_floor *floor) {
  size_t jump = largest_increase(floor);
  double next = 0;
  for (size_t i = 1; i < floor->count; i++) {
    if (i != jump) next = fmax(next, increase_at(floor, i));
  }
  /* Across a long gap between frames, more is to be expected. */
  double other_seconds = duration(floor) - gap_at(floor, jump);
  double other_bytes = hcen_floor_gain_beside_largest(floor);
  if (other_seconds > 0)
    next = fmax(next, other_bytes / other_seconds * gap_at(floor, jump));
  hcen_floor result = *floor;
  double excess = increase_at(floor, jump) - next;
  if (excess <= JUMP_FACTOR * next) return result;
  for (size_t i = jump; i < floor->count; i++) result.bytes[i] -= excess;
  return result;
}

static void slice_gains(const hcen_floor *whole, double gains[SLICES]) {
  hcen_floor smooth = without_jump(whole);
  const hcen_floor *floor = &smooth;
  double before = floor->bytes[0];
  for (size_t slice = 0; slice < SLICES; slice++) {
    double after = bytes_at(floor, slice_start(floor, slice + 1));
    gains[slice] = after - before;
    before = after;
  }
}

/* The second largest of the late gains, so that one jump does not count. */
static double typical_gain(const double gains[SLICES]) {
  double late[LATE_SLICES];
  for (size_t i = 0; i < LATE_SLICES; i++) late[i] = gains[EARLY_SLICES + i];
  return hcen_quantile(late, LATE_SLICES, 2.0 / 3);
}

bool hcen_floor_rises_often(const hcen_floor *floor) {
  double gains[SLICES];
  slice_gains(floor, gains);
  double least_rate =
      GAINING_SHARE * typical_gain(gains) * SLICES / duration(floor);
  double late = slice_start(floor, EARLY_SLICES);
  size_t rises = 0;
  size_t late_spells = 0;
  double late_seconds = 0;
  bool rose = false;
  for (size_t i = 1; i < floor->count; i++) {
    bool rising = increase_at(floor, i) > least_rate * gap_at(floor, i);
    rises += rising;
    if (floor->seconds[i] <= late) continue;
    late_spells += rising && !rose;
    if (rising) late_seconds += gap_at(floor, i);
    rose = rising;
  }
  if (rises < MIN_RISES && rises < floor->count - 2) return false;
  return late_spells >= MIN_SPELLS ||
         late_seconds > RISING_SHARE * (end_seconds(floor) - late);
}

/* One late slice may be a lull, but growth that begins well after halfway is
 * too recent to judge. */
static bool gains_to_the_end(const double gains[SLICES], double typical) {
  double least = GAINING_SHARE * typical;
  size_t gaining = 0;
  for (size_t i = EARLY_SLICES; i < SLICES; i++) gaining += gains[i] > least;
  return gaining >= LATE_SLICES - 1 && gains[SLICES - 1] > least &&
         (gains[2] > least || gains[3] > typical / 2);
}

static bool dies_away(const double gains[SLICES], double whole) {
  double last_third = gains[4] + gains[5];
  return last_third < LASTING_SHARE_OF_MIDDLE * (gains[2] + gains[3]) &&
         last_third < LASTING_SHARE_OF_WHOLE * whole;
}

hcen_rise hcen_floor_steady_rise(const hcen_floor *floor) {
  hcen_rise rise = {0};
  double gains[SLICES];
  slice_gains(floor, gains);
  double typical = typical_gain(gains);
  double least = GAINING_SHARE * typical;
  if (typical <= 0 || !gains_to_the_end(gains, typical)) return rise;

  for (size_t i = 0; i < SLICES; i++) {
    if (gains[i] > JUMP_FACTOR * typical) gains[i] = typical;
  }
  double sum = 0;
  for (size_t i = 0; i < SLICES; i++) sum += gains[i];
  /* Against the whole gain, jumps included: a warm-up that tails off has most
   * of its bytes in the first slice. */
  if (dies_away(gains, whole_gain(floor))) return rise;

  size_t first = 0;
  while (gains[first] <= least) first++;
  rise.bytes = sum;
  /* Growth that starts late starts part of the way through its first slice. */
  double idle = first > 0 ? fmax(0, 1 - gains[first] / typical) : 0;
  rise.from_seconds =
      slice_start(floor, first) + idle * duration(floor) / SLICES;
  rise.to_seconds = end_seconds(floor);
  return rise;
}

hcen_rise hcen_floor_rough_rise(const hcen_floor *floor, double doubt) {
  double gains[SLICES];
  slice_gains(floor, gains);
  double middle = gains[2] + gains[3];
  double last = gains[4] + gains[5];
  if (fmin(middle, last) <= doubt || dies_away(gains, whole_gain(floor))) {
    return (hcen_rise){0};
  }
  return (hcen_rise){1.5 * (middle + last), floor->seconds[0],
                     end_seconds(floor)};
}

static bool each_is_larger(const hcen_floor *floor,
                           const size_t stairs[STAIRS]) {
  for (size_t i = 1; i < STAIRS; i++) {
    if (increase_at(floor, stairs[i - 1]) <
        STAIR_GROWTH * increase_at(floor, stairs[i]))
      return false;
  }
  return true;
}

/* Finds the last STAIRS rises that each follow a pause, latest first. An array
 * that doubles takes its early steps in successive frames, so there the
 * earliest needs no pause. */
static bool find_stairs(const hcen_floor *floor, size_t stairs[STAIRS]) {
  double least = STAIR_SHARE * whole_gain(floor);
  size_t found = 0;
  for (size_t i = floor->count - 1; i >= 2 && found < STAIRS; i--) {
    if (increase_at(floor, i) <= least) continue;
    stairs[found] = i;
    bool paused = increase_at(floor, i - 1) <= least / 4;
    bool is_earliest = found == STAIRS - 1;
    if (paused || (is_earliest && each_is_larger(floor, stairs))) found++;
  }
  return found == STAIRS;
}

hcen_rise hcen_floor_staircase(const hcen_floor *floor) {
  hcen_rise rise = {0};
  size_t stairs[STAIRS];
  if (!find_stairs(floor, stairs)) return rise;

  /* A pause is timed to within a frame, and an array's first ones are short. */
  double slack = duration(floor) / (double)floor->count;
  if (each_is_larger(floor, stairs)) slack *= PAUSE_GROWTH;
  double later_pause = end_seconds(floor) - floor->seconds[stairs[0]];
  if (later_pause > duration(floor) / 2) return rise;
  for (size_t i = 1; i < STAIRS; i++) {
    double pause = floor->seconds[stairs[i - 1]] - floor->seconds[stairs[i]];
    if (later_pause > PAUSE_GROWTH * pause + slack) return rise;
    later_pause = pause;
  }

  size_t before = stairs[STAIRS - 1] - 1;
  double gain = floor->bytes[floor->count - 1] - floor->bytes[before];
  double last_two = floor->bytes[floor->count - 1] - floor->bytes[stairs[2]];
  if (last_two < gain / 4) return rise;
  rise.bytes = gain;
  rise.from_seconds = floor->seconds[before];
  rise.to_seconds = end_seconds(floor);
  return rise;
}

static double mean_bytes(const hcen_floor *floor) {
  double sum = 0;
  for (size_t i = 0; i < floor->count; i++) sum += floor->bytes[i];
  return sum / (double)floor->count;
}

static double covariance(const hcen_floor *a, const hcen_floor *b) {
  double mean_a = mean_bytes(a);
  double mean_b = mean_bytes(b);
  double sum = 0;
  for (size_t i = 0; i < a->count; i++) {
    sum += (a->bytes[i] - mean_a) * (b->bytes[i] - mean_b);
  }
  return sum;
}

double hcen_floor_correlation(const hcen_floor *a, const hcen_floor *b) {
  double spread = sqrt(covariance(a, a) * covariance(b, b));
  return spread > 0 ? covariance(a, b) / spread : 0;
}

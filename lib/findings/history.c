#include "lib/findings/history.h"

#include <math.h>
#include <stdbool.h>
#include <stdlib.h>

double hcen_history_span(const hcen_history *history) {
  return hcen_history_last(history).seconds - history->samples[0].seconds;
}

double hcen_history_seconds(const hcen_history *history, double share) {
  return history->samples[0].seconds + share * hcen_history_span(history);
}

size_t hcen_history_find(const hcen_history *history, double seconds) {
  size_t i = 0;
  while (i + 1 < history->count && history->samples[i].seconds < seconds) i++;
  return i;
}

double hcen_history_value(const hcen_history *history, double seconds) {
  size_t i = hcen_history_find(history, seconds);
  hcen_sample after = history->samples[i];
  if (i == 0 || after.seconds <= seconds) return after.bytes;
  hcen_sample before = history->samples[i - 1];
  return before.bytes + (after.bytes - before.bytes) *
                            (seconds - before.seconds) /
                            (after.seconds - before.seconds);
}

void hcen_history_add(hcen_history *history, const hcen_history *other,
                      double share) {
  for (size_t i = 0; i < history->count; i++) {
    hcen_sample *sample = &history->samples[i];
    bool is_aligned =
        i < other->count && other->samples[i].seconds == sample->seconds;
    sample->bytes +=
        share * (is_aligned ? other->samples[i].bytes
                            : hcen_history_value(other, sample->seconds));
  }
}

double hcen_history_gain(const hcen_history *history, double from, double to) {
  size_t first = hcen_history_find(history, from);
  size_t last = hcen_history_find(history, to);
  if (last > 0 && history->samples[last].seconds > to) last--;
  if (last == 0) return history->samples[0].bytes;
  if (first >= last) first = last - 1;
  hcen_line line = hcen_history_line(history, first, last + 1);
  return line.slope * line.seconds;
}

double hcen_history_least(const hcen_history *history, size_t first,
                          size_t end) {
  double least = INFINITY;
  for (size_t i = first; i < end; i++) {
    if (history->samples[i].bytes < least) least = history->samples[i].bytes;
  }
  return least;
}

double hcen_history_most(const hcen_history *history, size_t first,
                         size_t end) {
  double most = -INFINITY;
  for (size_t i = first; i < end; i++) {
    if (history->samples[i].bytes > most) most = history->samples[i].bytes;
  }
  return most;
}

double hcen_history_deepest_fall(const hcen_history *history, size_t first,
                                 size_t end) {
  double peak = -INFINITY;
  double deepest = 0;
  for (size_t i = first; i < end; i++) {
    peak = fmax(peak, history->samples[i].bytes);
    deepest = fmax(deepest, peak - history->samples[i].bytes);
  }
  return deepest;
}

double hcen_history_range(const hcen_history *history) {
  return hcen_history_most(history, 0, history->count) -
         hcen_history_least(history, 0, history->count);
}

/* How many times larger an error is for the lag-one autocorrelation of the
 * residuals. Its estimate from few samples is too low, and is corrected. */
static double inflation(double lagged, double squares, double count) {
  double rho = squares > 0 ? fmax(lagged / squares, 0) : 0;
  rho += (2 + 4 * rho) / count;
  return sqrt(rho < 1 ? fmin((1 + rho) / (1 - rho), count) : count);
}

/* Second differences measure a walk's steps whatever its drift and curve. */
static double error_as_walk(const hcen_sample *samples, const hcen_line *line) {
  double squares = 0;
  double before = 0;
  for (size_t i = 1; i < line->count; i++) {
    double step = samples[i].bytes - samples[i - 1].bytes -
                  line->slope * (samples[i].seconds - samples[i - 1].seconds);
    if (i > 1) squares += (step - before) * (step - before) / 2;
    before = step;
  }
  double steps = (double)line->count - 1;
  return sqrt(squares / (steps - 1) * steps) / line->seconds;
}

static void add_errors(hcen_line *line, const hcen_sample *samples,
                       double spread) {
  double squares = 0, lagged = 0, falls = 0, before = 0;
  for (size_t i = 0; i < line->count; i++) {
    double residual = samples[i].bytes - line->centre.bytes -
                      line->slope * (samples[i].seconds - line->centre.seconds);
    squares += residual * residual;
    lagged += residual * before;
    before = residual;
    double fall = i ? fmax(samples[i - 1].bytes - samples[i].bytes, 0) : 0;
    falls += fall * fall;
  }
  double count = (double)line->count;
  line->error_by_falls = sqrt(2 * falls) / line->seconds;
  if (line->count < 3) return;
  line->error = fmin(
      sqrt(squares / (count - 2) / spread) * inflation(lagged, squares, count),
      error_as_walk(samples, line));
}

hcen_line hcen_history_line(const hcen_history *history, size_t first,
                            size_t end) {
  const hcen_sample *samples = history->samples + first;
  hcen_line line = {.count = end - first};
  line.seconds = samples[line.count - 1].seconds - samples[0].seconds;
  for (size_t i = 0; i < line.count; i++) {
    line.centre.seconds += samples[i].seconds / (double)line.count;
    line.centre.bytes += samples[i].bytes / (double)line.count;
  }
  if (line.seconds <= 0) return line;
  double spread = 0, products = 0;
  for (size_t i = 0; i < line.count; i++) {
    double offset = samples[i].seconds - line.centre.seconds;
    spread += offset * offset;
    products += offset * (samples[i].bytes - samples[0].bytes);
  }
  line.slope = products / spread;
  add_errors(&line, samples, spread);
  return line;
}

void hcen_history_floor(const hcen_history *history, hcen_history *floor) {
  double least = INFINITY;
  floor->count = history->count;
  for (size_t i = history->count; i-- > 0;) {
    least = fmin(least, history->samples[i].bytes);
    floor->samples[i] = (hcen_sample){history->samples[i].seconds, least};
  }
}

void hcen_history_drops(const hcen_history *history, double least_depth,
                        hcen_drops *drops) {
  hcen_history *troughs = &drops->troughs;
  double peak = history->samples[0].bytes;
  bool falling = false;
  troughs->count = 0;
  for (size_t i = 1; i < history->count; i++) {
    hcen_sample sample = history->samples[i];
    if (!falling && peak - sample.bytes <= least_depth) {
      peak = fmax(peak, sample.bytes);
      continue;
    }
    if (!falling) hcen_history_append(troughs, sample);
    size_t last = troughs->count - 1;
    if (sample.bytes <= troughs->samples[last].bytes) {
      troughs->samples[last] = sample;
      drops->depths[last] = peak - sample.bytes;
    }
    falling = sample.bytes - troughs->samples[last].bytes <= least_depth;
    if (!falling) peak = sample.bytes;
  }
}

double hcen_history_correlation(const hcen_history *a, const hcen_history *b) {
  double others[HCEN_HISTORY_CAPACITY];
  double mean_a = 0, mean_b = 0;
  for (size_t i = 0; i < a->count; i++) {
    others[i] = hcen_history_value(b, a->samples[i].seconds);
    mean_a += a->samples[i].bytes / (double)a->count;
    mean_b += others[i] / (double)a->count;
  }
  double products = 0, squares_a = 0, squares_b = 0;
  for (size_t i = 0; i < a->count; i++) {
    double offset_a = a->samples[i].bytes - mean_a;
    double offset_b = others[i] - mean_b;
    products += offset_a * offset_b;
    squares_a += offset_a * offset_a;
    squares_b += offset_b * offset_b;
  }
  return squares_a > 0 && squares_b > 0 ? products / sqrt(squares_a * squares_b)
                                        : 0;
}

static int by_value(const void *left, const void *right) {
  double a = *(const double *)left;
  double b = *(const double *)right;
  return (a > b) - (a < b);
}

double hcen_quantile(double *values, size_t count, double share) {
  if (count == 0) return 0;
  qsort(values, count, sizeof *values, by_value);
  return values[(size_t)(share * (double)(count - 1))];
}

uint64_t hcen_whole_bytes(double bytes) {
  return bytes < 0x1p64 ? (uint64_t)round(fmax(bytes, 0)) : UINT64_MAX;
}

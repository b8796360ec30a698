/* One quantity at the times of a few hundred frames at most. */
#ifndef HCEN_FINDINGS_HISTORY_H
#define HCEN_FINDINGS_HISTORY_H

#include <stddef.h>
#include <stdint.h>

enum { HCEN_HISTORY_CAPACITY = 256 };

typedef struct hcen_sample {
  double seconds;
  double bytes;
} hcen_sample;

typedef struct hcen_history {
  size_t count;
  hcen_sample samples[HCEN_HISTORY_CAPACITY]; /* In time order. */
} hcen_history;

/* Where a history falls and turns up again, or ends low. */
typedef struct hcen_drops {
  hcen_history troughs;
  double depths[HCEN_HISTORY_CAPACITY];
} hcen_drops;

/* A straight line through some samples. */
typedef struct hcen_line {
  size_t count;
  hcen_sample centre;
  double seconds; /* From the first of them to the last. */
  double slope;
  /* The slope's standard error, given that neighbouring samples err alike. */
  double error;
  /* The same, were the samples a random walk with as much fall as they have. */
  double error_by_falls;
} hcen_line;

/* All that follows needs at least one sample. */

static inline hcen_sample hcen_history_last(const hcen_history *history) {
  return history->samples[history->count - 1];
}

static inline void hcen_history_append(hcen_history *history,
                                       hcen_sample sample) {
  history->samples[history->count++] = sample;
}

/* Its length in seconds. */
double hcen_history_span(const hcen_history *history);

/* The time at which this share of it has passed. */
double hcen_history_seconds(const hcen_history *history, double share);

/* The place of the first sample at or after a time, or else of the last. */
size_t hcen_history_find(const hcen_history *history, double seconds);

/* Between samples, by a straight line. */
double hcen_history_value(const hcen_history *history, double seconds);

/* Adds `share` of another history, at this one's times. */
void hcen_history_add(hcen_history *history, const hcen_history *other,
                      double share);

/* What it gains between two times: by the line through its samples there.
 * A single sample is all gain. */
double hcen_history_gain(const hcen_history *history, double from, double to);

/* Of the samples from `first` up to, and without, `end`. */
double hcen_history_least(const hcen_history *history, size_t first,
                          size_t end);
double hcen_history_most(const hcen_history *history, size_t first, size_t end);
double hcen_history_deepest_fall(const hcen_history *history, size_t first,
                                 size_t end);
hcen_line hcen_history_line(const hcen_history *history, size_t first,
                            size_t end);

/* Its highest value less its lowest. */
double hcen_history_range(const hcen_history *history);

/* At each time, the least of all later values: what was never given back. */
void hcen_history_floor(const hcen_history *history, hcen_history *floor);

void hcen_history_drops(const hcen_history *history, double least_depth,
                        hcen_drops *drops);

/* Pearson's, at the times of `a`; 0 if either is flat. */
double hcen_history_correlation(const hcen_history *a, const hcen_history *b);

/* The value below which `share` of them lie; 0 if none. Sorts `values`. */
double hcen_quantile(double *values, size_t count, double share);

/* A rise or a rate as a whole number, held within 64 bits. */
uint64_t hcen_whole_bytes(double bytes);

#endif

/* Whether the floor of a history keeps rising. The floor at a time is the least
 * of all later values: the bytes that were never given back. */
#ifndef HCEN_FINDINGS_FLOOR_H
#define HCEN_FINDINGS_FLOOR_H

#include "lib/findings/shape.h"

typedef struct hcen_floor {
  size_t count;
  double seconds[HCEN_HISTORY_CAPACITY];
  double bytes[HCEN_HISTORY_CAPACITY];
} hcen_floor;

typedef struct hcen_rise {
  double bytes; /* Zero if the floor does not keep rising. */
  double from_seconds;
  double to_seconds;
} hcen_rise;

/* There must be at least two samples. */
void hcen_floor_of(hcen_floor *floor, const hcen_sample *samples, size_t count);

/* All that the floor gains, less its largest single increase. */
double hcen_floor_gain_beside_largest(const hcen_floor *floor);

/* Whether the floor moves up too often for a few jumps to explain. */
bool hcen_floor_rises_often(const hcen_floor *floor);

/* A rise that lasts to the end and does not die away. Warm-up and single jumps
 * are left out of its bytes. */
hcen_rise hcen_floor_steady_rise(const hcen_floor *floor);

/* The same for a floor that is known only roughly: the middle and the last
 * third must each gain more than `doubt` bytes. */
hcen_rise hcen_floor_rough_rise(const hcen_floor *floor, double doubt);

/* A rise in regular steps with pauses between, the next not yet overdue, as
 * when an array doubles. */
hcen_rise hcen_floor_staircase(const hcen_floor *floor);

/* Pearson's, of two floors over the same times; 0 if either is flat. */
double hcen_floor_correlation(const hcen_floor *a, const hcen_floor *b);

/* The value below which `share` of them lie. Sorts `values`. */
double hcen_quantile(double *values, size_t count, double share);

#endif

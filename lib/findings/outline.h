/* What a first pass learns of a series, so that the second can keep little. */
#ifndef HCEN_FINDINGS_OUTLINE_H
#define HCEN_FINDINGS_OUTLINE_H

#include "heapcensus/read.h"
#include "lib/findings/tracks.h"

/* Zeroed, it has seen no frame. */
typedef struct hcen_outline {
  const hcen_series_info *series;
  size_t value; /* The place of its main value. */
  uint64_t frames, last_ns;
  unsigned flags;
  hcen_columns columns;
  uint64_t peak, peak_ns; /* Of the main value's total. */
  double *figures;
  size_t bucket_count, capacity;
} hcen_outline;

/* False without memory. */
bool hcen_outline_add(hcen_outline *outline, const hcen_frame *frame);
void hcen_outline_free(hcen_outline *outline);

/* The sum of a delta, or else the largest value; 0 for a value that the series
 * lacks. NULL is the main value. */
double hcen_outline_figure(const hcen_outline *outline, size_t bucket,
                           const char *value);

/* A value in a row, or 0 if `value` is past the series' last. */
static inline double hcen_row_value(const hcen_frame *frame, size_t row,
                                    size_t value) {
  size_t stride = frame->series->value_count;
  return value < stride ? (double)frame->values[row * stride + value] : 0;
}

#endif

/* The history of every band of one series, in bounded memory. A band is a
 * bucket, by its index; where a frame has no row for it, it is zero.
 *
 * A column is a run of consecutive frames: one frame at first, and twice as
 * many whenever a limit is reached. A column keeps each band's floor and peak,
 * so thinning hides neither a spike nor a rising floor. Statistics are never
 * thinned. */
#ifndef HCEN_PROFILE_TIMELINE_H
#define HCEN_PROFILE_TIMELINE_H

#include "heapcensus/read.h"
#include "lib/profile/statistics.h"

typedef struct hcen_timeline hcen_timeline;

/* In place of a band: the sum of all rows of each frame. */
#define HCEN_ALL_BANDS SIZE_MAX

/* Zero selects each default. */
typedef struct hcen_timeline_options {
  size_t value;       /* Which value column to follow. */
  size_t max_columns; /* 1024 */
  /* Of bands times columns: 4 Mi, about 100 MB. To meet it, columns are merged
   * only while there are more than 32. */
  size_t max_cells;
} hcen_timeline_options;

typedef struct hcen_timeline_cell {
  uint64_t low;
  uint64_t high;
  /* In the column's fullest frame, so that samples add up to a real total. */
  uint64_t sample;
} hcen_timeline_cell;

typedef struct hcen_timeline_column {
  uint64_t first_ns;
  uint64_t last_ns;
  uint64_t sample_ns; /* Its first frame with the largest total. */
  uint64_t frames;
  unsigned flags; /* Those of any of its frames. */
  hcen_timeline_cell total;
} hcen_timeline_column;

/* `options` may be NULL. Returns NULL without memory. */
hcen_timeline *hcen_timeline_new(const hcen_timeline_options *options);
void hcen_timeline_free(hcen_timeline *timeline);

/* Adds the series' next frame. Returns false without memory. */
bool hcen_timeline_add(hcen_timeline *timeline, const hcen_frame *frame);

/* The same for bands that the caller has summed, which may overlap: band `b`
 * is `bands[b]`. The frame gives only its time and flags. */
bool hcen_timeline_add_bands(hcen_timeline *timeline, const hcen_frame *frame,
                             uint64_t total, const uint64_t *bands,
                             size_t band_count);

uint64_t hcen_timeline_frame_count(const hcen_timeline *timeline);
size_t hcen_timeline_column_count(const hcen_timeline *timeline);
/* One more than the highest band seen. Any band past it reads as zero. */
size_t hcen_timeline_band_count(const hcen_timeline *timeline);

/* The result lasts until the next frame is added. */
const hcen_timeline_column *hcen_timeline_column_at(
    const hcen_timeline *timeline, size_t column);
hcen_timeline_cell hcen_timeline_cell_at(const hcen_timeline *timeline,
                                         size_t band, size_t column);
hcen_statistics hcen_timeline_statistics(const hcen_timeline *timeline,
                                         size_t band);

#endif

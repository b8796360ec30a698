/* The shape of one history of bytes. docs/leaks.md gives the method. */
#ifndef HCEN_FINDINGS_SHAPE_H
#define HCEN_FINDINGS_SHAPE_H

#include "lib/profile/timeline.h"

enum {
  HCEN_SHAPE_MIN_SAMPLES = 6,
  /* A longer history is thinned to this, keeping floors and peaks. */
  HCEN_HISTORY_CAPACITY = 256
};

typedef enum hcen_shape_kind {
  HCEN_SHAPE_UNKNOWN, /* too few samples */
  HCEN_SHAPE_LEVEL,
  HCEN_SHAPE_GROWING,
  HCEN_SHAPE_RISING_FLOOR,
  HCEN_SHAPE_WARM_UP,
  HCEN_SHAPE_STEP,
  HCEN_SHAPE_SAWTOOTH,
  HCEN_SHAPE_WANDERING,
  HCEN_SHAPE_SPIKE,
  HCEN_SHAPE_FALLING,
  HCEN_SHAPE_LATE_RISE /* too recent to call growth */
} hcen_shape_kind;

typedef struct hcen_shape {
  hcen_shape_kind kind;
  /* For the two shapes that leak, the rise of the floor and when it took
   * place; for a falling one, the fall, as a negative rise. Otherwise zero. */
  double rise_bytes;
  double bytes_per_second;
  double from_seconds;
  double to_seconds;
} hcen_shape;

/* The range of bytes over one frame, or over several in a row. */
typedef struct hcen_sample {
  double seconds;
  double low;
  double high;
} hcen_sample;

typedef struct hcen_history {
  size_t count;
  hcen_sample samples[HCEN_HISTORY_CAPACITY]; /* In time order. */
} hcen_history;

/* Sets `history` to the timeline's times, with zero bytes. */
void hcen_history_start(hcen_history *history, const hcen_timeline *timeline);

/* Adds a band of the same timeline, or HCEN_ALL_BANDS. */
void hcen_history_add(hcen_history *history, const hcen_timeline *timeline,
                      size_t band);

/* Its highest value less its lowest. */
double hcen_history_range(const hcen_history *history);

hcen_shape hcen_shape_of(const hcen_history *history);

/* The shape of one band, or of HCEN_ALL_BANDS. Never allocates. */
hcen_shape hcen_band_shape(const hcen_timeline *timeline, size_t band);

/* A rise or a rate as a whole number, held within 64 bits. */
uint64_t hcen_whole_bytes(double bytes);

/* Whether the shape is growing, or a rising floor. */
bool hcen_shape_leaks(hcen_shape_kind kind);

/* The word that JSON uses, such as "rising-floor". */
const char *hcen_shape_word(hcen_shape_kind kind);

#endif

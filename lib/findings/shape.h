/* The shape of one history of bytes. docs/reference/leaks.md gives the method.
 */
#ifndef HCEN_FINDINGS_SHAPE_H
#define HCEN_FINDINGS_SHAPE_H

#include "lib/findings/history.h"
#include "lib/profile/timeline.h"

enum { HCEN_SHAPE_MIN_SAMPLES = 6 };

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

/* Why a verdict on a history is only the likelier one. */
typedef enum hcen_doubt {
  HCEN_DOUBT_NONE,
  HCEN_DOUBT_NOISE,   /* The rise is near what noise could make. */
  HCEN_DOUBT_FEW,     /* Few frames saw it rise. */
  HCEN_DOUBT_SLOWING, /* It still rises, ever more slowly. */
  HCEN_DOUBT_RECENT,  /* It began to rise only lately. */
  HCEN_DOUBT_FREED,   /* It took a while to be freed at the end. */
  HCEN_DOUBT_RESTED, /* It outlasted a spell without load, after little load. */
  HCEN_DOUBT_DRAINING,  /* It still fell when a spell without load ended. */
  HCEN_DOUBT_SCATTERED, /* The whole grows, and no part does. */
  HCEN_DOUBT_TRADED     /* The heap as a whole did not grow with it. */
} hcen_doubt;

typedef struct hcen_shape {
  hcen_shape_kind kind;
  hcen_doubt doubt;
  /* If it leaks or is in doubt: the rise, and when it took place. */
  double rise_bytes;
  double bytes_per_second;
  double from_seconds;
  double to_seconds;
} hcen_shape;

/* `rivals` is how many noisy histories are judged, this one included: the more
 * there are, the more evidence it takes. */
hcen_shape hcen_shape_of(const hcen_history *history, size_t rivals);

/* How many samples come before the fall with which a program ends. */
size_t hcen_count_before_exit(const hcen_history *history);

/* The shape of one band, or of HCEN_ALL_BANDS, alone. Never allocates. */
hcen_shape hcen_band_shape(const hcen_timeline *timeline, size_t band);

/* Whether the shape is growing, or a rising floor. */
bool hcen_shape_leaks(hcen_shape_kind kind);

/* The word that JSON uses, such as "rising-floor". */
const char *hcen_shape_word(hcen_shape_kind kind);

#endif

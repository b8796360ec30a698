/* What the three tests of a trend share. */
#ifndef HCEN_FINDINGS_TRIAL_H
#define HCEN_FINDINGS_TRIAL_H

#include "lib/findings/shape.h"

/* A rise must be this many standard errors. */
#define HCEN_ERRORS 5.0
/* Growth fades if a part has less than this share of the slope before. */
#define HCEN_FADING 0.7

enum { HCEN_INNOCENT_STEPS = 3, HCEN_LEAST_TROUGHS = 3 };

typedef struct hcen_trial {
  const hcen_history *history;
  hcen_history floor;
  double errors; /* That a rise must reach. */
  double least;  /* Bytes. */
  double noise;  /* The robust deviation of the changes, in bytes. */
  double jump;   /* Bytes. */
  double rate;   /* The median, of frame to frame. */
} hcen_trial;

/* Frames in a row over which a history jumps. */
typedef struct hcen_step {
  size_t first, last;
  double bytes;
  double largest_jump; /* Of one frame. */
} hcen_step;

/* `rivals` is as for hcen_shape_of. False if the history cannot be a leak. */
bool hcen_trial_open(hcen_trial *test, const hcen_history *history,
                     size_t rivals);

/* Each gives a shape that leaks, or else HCEN_SHAPE_UNKNOWN, with or without a
 * doubt. */
hcen_shape hcen_test_stairs(const hcen_trial *test);
hcen_shape hcen_test_troughs(const hcen_trial *test, const hcen_drops *drops);
hcen_shape hcen_test_slope(const hcen_trial *test, const hcen_history *troughs);

hcen_shape hcen_rise_of(hcen_shape_kind kind, double slope, double from,
                        double to);

/* The same rise, not called a leak. */
hcen_shape hcen_doubted(hcen_shape shape, hcen_doubt doubt);

/* `shape` if its slope is `errors` times `error`; near that, with a doubt. */
hcen_shape hcen_weighed(hcen_shape shape, double error, double errors);

/* From the sample before `i` to it. */
hcen_sample hcen_change_at(const hcen_history *history, size_t i);

/* `steps` has room for one a sample. Returns how many there are. */
size_t hcen_find_steps(const hcen_trial *test, const hcen_history *history,
                       hcen_step *steps);

#endif

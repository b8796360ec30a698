/* When to take a census, so that its cost stays within the budget. The program
 * earns credit as it runs, and each census spends it. This knows nothing of the
 * runtime; times are nanoseconds since the run began. */
#ifndef HCEN_GHC_PACE_H
#define HCEN_GHC_PACE_H

#include "heapcensus/record.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct hcen_ghc_pace {
  uint64_t interval;    /* 0: it grows with the age of the run. */
  double rate;          /* Credit earned in a nanosecond; 0 for no budget. */
  double trace_share;   /* Of all that is earned. */
  uint64_t extra_until; /* Until then, credit is earned faster. */
  /* Traces have their own credit, so that they cannot starve the censuses. */
  double census_credit;
  double trace_credit;
  uint64_t earned_until;
  uint64_t last_census;
  uint64_t live_bytes;        /* After the last collection of any generation. */
  uint64_t major_live_bytes;  /* After the last major one, */
  uint64_t major_duration;    /* which took this long. */
  double walk_per_collection; /* A running mean of their ratio in time. */
} hcen_ghc_pace;

hcen_ghc_pace hcen_ghc_pace_start(const hcen_options *options);

/* The longest that the run should now go without a census. */
uint64_t hcen_ghc_pace_interval(const hcen_ghc_pace *pace, uint64_t now);

/* Zero if a collection should be forced now, or else when to ask again. */
uint64_t hcen_ghc_pace_wait(hcen_ghc_pace *pace, uint64_t now);

/* Whether a major collection that happens anyway should get a census. */
bool hcen_ghc_pace_allows_census(hcen_ghc_pace *pace, uint64_t now);

/* Whether a census should trace the holders too. A trace is paid for
 * afterwards, or a heap that grows fast would never get one. */
bool hcen_ghc_pace_allows_trace(hcen_ghc_pace *pace, uint64_t now);

void hcen_ghc_pace_note_minor(hcen_ghc_pace *pace, uint64_t live_bytes);
void hcen_ghc_pace_note_major(hcen_ghc_pace *pace, uint64_t live_bytes,
                              uint64_t duration);

/* Tells how long the walk after the last major collection took. */
void hcen_ghc_pace_note_walk(hcen_ghc_pace *pace, uint64_t duration);

/* Pays for a census that has just ended. Its cost includes the collection if
 * that was forced. */
void hcen_ghc_pace_charge(hcen_ghc_pace *pace, uint64_t now,
                          uint64_t census_cost, uint64_t trace_cost);

#ifdef __cplusplus
}
#endif

#endif

/* The verdict on one history, in the light of the whole profile. */
#ifndef HCEN_FINDINGS_JUDGE_H
#define HCEN_FINDINGS_JUDGE_H

#include "lib/findings/evidence.h"

typedef struct hcen_judge {
  hcen_history heap;      /* The whole of it. */
  hcen_history allocated; /* Since the start; zero if that is not known. */
  double heap_bytes;      /* Its median. */
  size_t rivals;          /* How many noisy histories could matter. */
  /* When a spell without load begins that lasts to the end; or INFINITY. */
  double rest_seconds;
  /* When a heap that grew all along begins to be taken apart; or INFINITY. */
  double exit_seconds;
  /* Its runtime counts only as the program allocates, and that had stopped for
   * most of the run. No more frames are then needed. */
  bool has_stood_still;
  double end_seconds;
} hcen_judge;

void hcen_judge_init(hcen_judge *judge, const hcen_evidence *evidence);

/* The least rise that is called a leak. */
double hcen_least_rise(const hcen_judge *judge);

hcen_shape hcen_judge_history(const hcen_judge *judge,
                              const hcen_history *history);

/* Whether its rise is large enough to speak of. */
bool hcen_matters(const hcen_judge *judge, const hcen_shape *shape);

/* Whether it leaks, and that matters. */
bool hcen_is_leak(const hcen_judge *judge, const hcen_shape *shape);

/* Sets the shape of each branch that could be a part of a leak. */
void hcen_judge_branches(const hcen_judge *judge, hcen_tree *tree);

/* Whether a shape is that of something that was built once. */
bool hcen_is_settled(const hcen_shape *shape);

/* `shape` with `share` of its rise. */
hcen_shape hcen_share_of_shape(hcen_shape shape, double share);

#endif

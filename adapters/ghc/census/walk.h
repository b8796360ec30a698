/* One walk over the whole heap, in the pause of a major collection. */
#ifndef HCEN_GHC_WALK_H
#define HCEN_GHC_WALK_H

#include "heapcensus/record.h"

typedef struct hcen_ghc_walk_options {
  uint64_t threads; /* 0: one for each capability, if the heap is large. */
  uint64_t thunks_only;
} hcen_ghc_walk_options;

/* Counts every live closure. `settled` says that the collector has not yet
 * woken the threads that it found deadlocked. */
void hcen_ghc_walk_heap(hcen_census *census,
                        const hcen_ghc_walk_options *options, bool settled);

#endif

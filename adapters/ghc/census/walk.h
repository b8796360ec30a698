/* One walk over the whole heap, in the pause of a major collection. */
#ifndef HCEN_GHC_WALK_H
#define HCEN_GHC_WALK_H

#include "heapcensus/record.h"

typedef struct hcen_ghc_walk_options {
  uint64_t threads; /* 0: one for each capability, if the heap is large. */
  bool thunks_only;
} hcen_ghc_walk_options;

/* Counts every live closure. Returns the bytes of all blocks in use. */
uint64_t hcen_ghc_walk_heap(hcen_census *census,
                            const hcen_ghc_walk_options *options);

#endif

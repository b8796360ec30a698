/* Counting closures: their sizes, and the bucket that each goes to. */
#ifndef HCEN_GHC_CLOSURES_H
#define HCEN_GHC_CLOSURES_H

#include "adapters/ghc/runtime.h"
#include "heapcensus/record.h"

/* One thread's share of a census. */
typedef struct hcen_ghc_counter {
  hcen_census *census;
  bool thunks_only;
  /* Set if the collector has already resurrected threads, which leaves stray
   * words between closures. They are told from headers by this range. */
  hcen_block heap_extent;
  bool met_stray_words;
} hcen_ghc_counter;

/* Counts blocks that are packed with small closures. */
void hcen_ghc_count_blocks(hcen_ghc_counter *counter, const hcen_block *blocks,
                           size_t count);

/* Counts the large objects, pinned blocks and compact regions. Each is charged
 * with all the memory that it keeps from the collector. */
void hcen_ghc_count_unmoving(hcen_ghc_counter *counter);

#endif

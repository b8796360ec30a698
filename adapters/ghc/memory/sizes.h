/* The collector's share of the process, for the series "gc" and "process". */
#ifndef HCEN_GHC_SIZES_H
#define HCEN_GHC_SIZES_H

#include "adapters/ghc/runtime.h"
#include "heapcensus/monitor.h"

/* Once the runtime has started. */
void hcen_ghc_note_first_sizes(void);

/* Call both with the recorder locked, and the first within the collection. */
void hcen_ghc_note_sizes(const GCDetails *collection);
void hcen_ghc_measure(hcen_heap_sizes *sizes);

#endif

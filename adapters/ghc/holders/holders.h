/* Who keeps each closure alive: a trace of GHC's heap from its roots. */
#ifndef HCEN_GHC_HOLDERS_H
#define HCEN_GHC_HOLDERS_H

#include "heapcensus/record.h"

/* Fills `census`, a frame of the series "holders", and leaves it open. Call it
 * with the world stopped, just after a major collection. `domain` is that of
 * the info tables, and `live_bytes` the total of the heap census.
 * `resurrected` is the list that resurrectThreads is about to get, or NULL. */
void hcen_ghc_trace_holders(hcen_census *census, hcen_domain *domain,
                            const void *resurrected, uint64_t live_bytes);

/* Describes `identity` and returns true if it is a name that the trace made up,
 * such as "stable pointer", and so is not an info table. */
bool hcen_ghc_describe_root(uint64_t identity, hcen_provenance *out);

#endif

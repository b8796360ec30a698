/* Who keeps each closure alive: a trace of GHC's heap from its roots. */
#ifndef HCEN_GHC_HOLDERS_H
#define HCEN_GHC_HOLDERS_H

#include "adapters/ghc/runtime.h"
#include "heapcensus/monitor.h"

typedef struct hcen_ghc_trace_request {
  const StgTSO
      *resurrected;    /* What resurrectThreads is about to get, or NULL. */
  uint64_t live_bytes; /* In a snapshot, a bound. */
  /* In a snapshot, with no major collection before it. The trace then also
   * fills `heap`, and `holders` may be NULL. */
  bool uncollected;
} hcen_ghc_trace_request;

/* Before the program runs, if there may ever be a trace. */
void hcen_ghc_open_holders(hcen_monitor *monitor);

/* Fills the frames of a trace. Call it with the world stopped. */
void hcen_ghc_trace_holders(const hcen_frames *frames,
                            const hcen_ghc_trace_request *request);

/* Describes `identity` and returns true if it is a name that the trace made up,
 * such as "stable pointer", and so is not an info table. */
bool hcen_ghc_describe_root(uint64_t identity, hcen_provenance *out);

#endif

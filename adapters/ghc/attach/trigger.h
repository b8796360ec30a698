/* Bringing about the collection that the monitor asks for. */
#ifndef HCEN_GHC_TRIGGER_H
#define HCEN_GHC_TRIGGER_H

#include "adapters/ghc/runtime.h"
#include "heapcensus/monitor.h"

/* Before the monitor opens, so that its handler of `signal` calls ours. */
void hcen_ghc_prepare_triggers(int signal);
void hcen_ghc_start_triggers(hcen_monitor *monitor);

/* Waits for a collection of ours; call it while the runtime still runs. */
void hcen_ghc_stop_triggers(void);

/* On the monitor's thread, for a minor collection or a major one. */
void hcen_ghc_request_collection(bool major);

/* Collects before it returns. Only for a thread that may call into Haskell. */
void hcen_ghc_collect_now(bool major);

/* In a non-threaded runtime, before a thread runs: if we want a collection,
 * makes the scheduler believe that it needs one. */
bool hcen_ghc_make_collection_due(void);

/* Whether the collection that is about to begin must be a major one. */
bool hcen_ghc_wants_major(void);

/* As a collection ends. Returns whether it was of our making. */
bool hcen_ghc_note_collection(const GCDetails *collection);

#endif

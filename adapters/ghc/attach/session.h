/* The one recording of a process, and what each event in the runtime's life
 * means for it. Every event does nothing while there is no recording. */
#ifndef HCEN_GHC_SESSION_H
#define HCEN_GHC_SESSION_H

#include "adapters/ghc/runtime.h"
#include "heapcensus/record.h"

/* Before the runtime starts. Returns whether to record. */
bool hcen_ghc_read_options(hcen_options *options);

/* Once it has started. A refusal is reported, and the program runs on. */
void hcen_ghc_start_session(const hcen_options *options);

/* In a wrapped runtime: a collection is about to begin. */
void hcen_ghc_on_collection_chosen(bool major);

/* In a wrapped runtime: a collection has put every closure in its place, and is
 * about to wake the threads that it found deadlocked. */
void hcen_ghc_on_heap_settled(bool ghc_took_census, const StgTSO *resurrected);

void hcen_ghc_on_collection_done(const GCDetails *details);
void hcen_ghc_on_marker(const char *text);

/* The runtime is about to shut down. */
void hcen_ghc_on_shutdown(void);

/* In a wrapped runtime: no Haskell thread will run again. */
void hcen_ghc_on_scheduler_stopped(void);

#endif

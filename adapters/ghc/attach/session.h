/* The one recording of a process, and what each event in the runtime's life
 * means for it. Every call does nothing while there is no recording. */
#ifndef HCEN_GHC_SESSION_H
#define HCEN_GHC_SESSION_H

#include "adapters/ghc/attach/settings.h"
#include "adapters/ghc/runtime.h"

/* Once the runtime has started. A refusal is reported, and the program runs
 * on. */
void hcen_ghc_start_session(const hcen_ghc_settings *settings);

/* What only a static runtime tells of a collection. */
typedef struct hcen_ghc_settled_heap {
  bool ghc_took_census;
  const StgTSO *resurrected; /* Threads that are about to be woken. */
} hcen_ghc_settled_heap;

/* In a static runtime: a collection has put every closure in its place. */
void hcen_ghc_on_heap_settled(hcen_ghc_settled_heap heap);

void hcen_ghc_on_collection_done(const GCDetails *collection);
void hcen_ghc_on_marker(const char *text);

/* The runtime is about to shut down. */
void hcen_ghc_on_shutdown(void);

/* In a static runtime: no Haskell thread will run again. */
void hcen_ghc_on_scheduler_stopped(void);

#endif

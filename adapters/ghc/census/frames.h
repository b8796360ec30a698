/* The frames of one census. Call all of this with the recorder locked. */
#ifndef HCEN_GHC_FRAMES_H
#define HCEN_GHC_FRAMES_H

#include "adapters/ghc/census/walk.h"
#include "adapters/ghc/runtime.h"
#include "heapcensus/monitor.h"

void hcen_ghc_open_frames(hcen_monitor *monitor,
                          const hcen_ghc_walk_options *walk);
void hcen_ghc_close_frames(void);

/* Blocks can be walked only within a major collection. */
typedef enum hcen_ghc_heap_state {
  HCEN_GHC_HEAP_CLOSED,
  HCEN_GHC_HEAP_SETTLED, /* Exactly as the collector left it. */
  HCEN_GHC_HEAP_STIRRED  /* It has since woken the deadlocked threads. */
} hcen_ghc_heap_state;

/* `resurrected` lists those threads, while the heap is settled. */
void hcen_ghc_open_heap(hcen_ghc_heap_state state, const StgTSO *resurrected);

/* The monitor's `count`. */
bool hcen_ghc_count_frames(void *context, const hcen_frames *frames);

/* As each collection ends: compares its census with the collector's figure. */
void hcen_ghc_check_census(uint64_t live_bytes);

#endif

/* sample=TIME.
 *
 * Each thread of the runtime has a timer on its own CPU clock, which sends it
 * SIGURG. So a thread that waits is never disturbed, and a loop that does not
 * allocate is seen where it is. The handler leaves the stack in a buffer. */
#ifndef HCEN_GHC_TICKS_H
#define HCEN_GHC_TICKS_H

#include "adapters/ghc/sampling/labels.h"
#include "heapcensus/monitor.h"

typedef struct hcen_ghc_tick {
  uint64_t weight; /* In periods. The kernel may let several pass. */
  hcen_ghc_label_text label;
  size_t count;
  uint64_t addresses[];
} hcen_ghc_tick;

/* A stack keeps at most `depth` frames. False if there is no memory. */
bool hcen_ghc_start_ticks(hcen_monitor *monitor, uint64_t period_ns,
                          size_t depth);

/* Gives the calling thread its timer, if it should have one and has none. */
void hcen_ghc_tick_this_thread(void);

/* Takes the ticks of the foreign call that this thread has just left. */
uint64_t hcen_ghc_take_foreign_ticks(void);

/* Hands over all that wait. One thread at a time may do so. */
bool hcen_ghc_has_ticks(void);
void hcen_ghc_take_ticks(void (*take)(const hcen_ghc_tick *));

/* Returns the ticks of the foreign calls that are still under way. */
uint64_t hcen_ghc_stop_ticks(void);

#endif

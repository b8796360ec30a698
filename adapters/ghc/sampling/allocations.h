/* allocations=on.
 *
 * Compiled code allocates by moving a pointer through the nursery's blocks, and
 * calls the runtime only when a block is full. So we end the chain of blocks
 * just before the byte that is to be sampled, and then shorten the last block
 * so that it ends on that byte. The allocation that does not fit stops its
 * thread, with a stack that can be read. Arrays come from the runtime's
 * allocators, which are wrapped. */
#ifndef HCEN_GHC_ALLOCATIONS_H
#define HCEN_GHC_ALLOCATIONS_H

#include "adapters/ghc/runtime.h"

void hcen_ghc_start_allocations(void);

/* Around each stretch of Haskell code. Between them the nursery is not whole,
 * so the capability must stay with this thread. `why` is the thread's return
 * code, or zero for a foreign call; the result is the code for the scheduler.
 */
void hcen_ghc_arm_nursery(StgRegTable *registers);
StgWord hcen_ghc_disarm_nursery(StgRegTable *registers, StgWord why);

/* A collection has refilled the nurseries, and may have moved any thread. */
void hcen_ghc_note_new_nurseries(void);

#endif

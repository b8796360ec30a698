/* Follows sampled allocations until they die. The table is guarded by the
 * collector's lock, since each collection sweeps it. */
#ifndef HCEN_GUILE_SURVIVORS_H
#define HCEN_GUILE_SURVIVORS_H

#include "heapcensus/record.h"

/* Call it once, if the recording is to have origins. */
void hcen_guile_survivors_start(void);

/* NULL if they were not started. */
hcen_survivors *hcen_guile_survivors(void);

/* Blames the frame of the stack that is nearest to the user's code. Call it
 * without the collector's lock. */
void hcen_guile_follow(const uint64_t *stack, size_t depth,
                       const hcen_allocation *allocation);

/* Inside a collection, once it has marked. */
void hcen_guile_sweep_survivors(void);

#endif

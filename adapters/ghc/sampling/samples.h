/* Handing stacks to the core's sampler. */
#ifndef HCEN_GHC_SAMPLES_H
#define HCEN_GHC_SAMPLES_H

#include "adapters/ghc/sampling/labels.h"
#include "adapters/ghc/sampling/stack.h"
#include "heapcensus/monitor.h"

/* Whether this runtime and processor can be sampled. */
bool hcen_ghc_can_sample(void);

/* Starts what the options ask for, before any thread of the program runs. */
void hcen_ghc_start_samples(hcen_monitor *monitor);
bool hcen_ghc_is_sampling(void);

/* Before the monitor stops. */
void hcen_ghc_finish_samples(void);

/* `thread` is NULL if the runtime allocated for itself. It has saved its
 * registers, unless `context` says where it is. */
void hcen_ghc_record_allocation(const StgTSO *thread,
                                const hcen_ghc_context *context,
                                uint64_t weight);

/* The thread has saved its registers, and is back from a foreign call. */
void hcen_ghc_record_foreign_call(const StgTSO *thread, uint64_t ticks);

/* Records the samples of time that wait. */
void hcen_ghc_record_ticks(void);

#endif

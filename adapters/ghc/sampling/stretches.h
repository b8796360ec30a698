/* Sampling's part whenever a thread starts or stops running Haskell code. While
 * nothing is sampled, these only pass the call on. */
#ifndef HCEN_GHC_STRETCHES_H
#define HCEN_GHC_STRETCHES_H

#include "adapters/ghc/runtime.h"
#include "adapters/ghc/sampling/stack.h"

typedef StgRegTable *(*hcen_ghc_run_fn)(StgFunPtr code, StgRegTable *registers);

StgRegTable *hcen_ghc_run_sampled(StgFunPtr code, StgRegTable *registers,
                                  hcen_ghc_run_fn run);

/* Time and allocation in byte code count as the scheduler's. */
Capability *hcen_ghc_interpret_unsampled(Capability *capability,
                                         Capability *(*run)(Capability *));

/* Both hold the capability, and keep errno. */
void hcen_ghc_begin_foreign_call(StgRegTable *registers);
void hcen_ghc_end_foreign_call(StgRegTable *registers);

/* Charges this thread's time to one of stack.h's places, until it is told zero
 * or runs Haskell code. */
void hcen_ghc_step_aside(unsigned place);

#endif

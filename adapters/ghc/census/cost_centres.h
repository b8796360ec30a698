/* The tree of cost-centre stacks in a -prof build. */
#ifndef HCEN_GHC_COST_CENTRES_H
#define HCEN_GHC_COST_CENTRES_H

#include "adapters/ghc/runtime.h"
#include "heapcensus/record.h"

/* Declares the series "cost-centres". Without -prof, it and the next two do
 * nothing. */
void hcen_ghc_declare_cost_centres(hcen_recorder *recorder);

/* Records a frame of the whole tree, while no Haskell thread runs. */
void hcen_ghc_record_cost_centres(uint64_t time_ns);

void hcen_ghc_free_cost_centres(void);

#if defined(PROFILING)
/* The path of a stack that the last frame held. Any thread may ask. */
hcen_path hcen_ghc_stack_path(const CostCentreStack *stack);
#endif

#endif

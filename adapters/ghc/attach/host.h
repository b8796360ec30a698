/* What the monitor is told of this runtime. */
#ifndef HCEN_GHC_HOST_H
#define HCEN_GHC_HOST_H

#include "adapters/ghc/census/walk.h"
#include "heapcensus/monitor.h"

/* Once the runtime has started. A failure has been reported. */
hcen_monitor *hcen_ghc_open_monitor(const hcen_options *given,
                                    const hcen_ghc_walk_options *walk);

#endif

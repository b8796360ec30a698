/* What the plugin's probes call, on the program's own threads. */
#ifndef HCEN_GHC_PROBES_H
#define HCEN_GHC_PROBES_H

#include <stdbool.h>

#include "heapcensus/common.h"

/* Before the program runs. False if it has no probes, or if this runtime does
 * not let us track closures. */
bool hcen_ghc_start_probes(hcen_allocator allocator);

#endif

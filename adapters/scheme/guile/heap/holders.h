/* Traces the heap from its roots. */
#ifndef HCEN_GUILE_HOLDERS_H
#define HCEN_GUILE_HOLDERS_H

#include "adapters/scheme/guile/heap/modules.h"
#include "adapters/scheme/guile/heap/stale.h"

/* Call it without the collector's lock, and with collections disabled. */
void hcen_guile_trace(hcen_census *census, const hcen_guile_modules *modules,
                      const hcen_guile_stacks *stacks,
                      const hcen_guile_stale *stale);

#endif

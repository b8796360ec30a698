/* The host's allocator, or in a snapshot the arena. */
#ifndef HCEN_MONITOR_ALLOCATORS_H
#define HCEN_MONITOR_ALLOCATORS_H

#include "lib/monitor/state.h"

/* For the recorder and the sampler, which keep to `memory=` themselves. */
hcen_allocator hcen_uncapped_allocator(hcen_monitor *monitor);

/* For a trace, whose large blocks go back to the system when it ends. malloc
 * would keep them, in the arena of whichever thread had traced. */
hcen_allocator hcen_passing_allocator(hcen_monitor *monitor);

#endif

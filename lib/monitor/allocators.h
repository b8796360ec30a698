/* The host's allocator, or in a snapshot the arena. */
#ifndef HCEN_MONITOR_ALLOCATORS_H
#define HCEN_MONITOR_ALLOCATORS_H

#include "lib/monitor/state.h"

/* For the recorder and the sampler, which keep to `memory=` themselves. */
hcen_allocator hcen_uncapped_allocator(hcen_monitor *monitor);

#endif

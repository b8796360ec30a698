/* The monitor's callbacks for a census. They run with the adapter's lock. */
#ifndef HCEN_GUILE_CENSUS_H
#define HCEN_GUILE_CENSUS_H

#include "heapcensus/monitor.h"

bool hcen_guile_collect(void *context);
bool hcen_guile_count(void *context, const hcen_frames *frames);

/* Whether the last collection was the program's own, and is news. */
bool hcen_guile_has_collected(void);

/* The last census's total, without the stacks. */
uint64_t hcen_guile_live_bytes(void);

#endif

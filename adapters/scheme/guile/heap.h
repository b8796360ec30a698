/* The heap census. Call these between hcen_guile_enter and hcen_guile_leave. */
#ifndef HCEN_GUILE_HEAP_H
#define HCEN_GUILE_HEAP_H

#include <stdbool.h>

/* Records what the last collection found alive, and returns whether the frame
 * was written. */
bool hcen_guile_take_census(void);

/* Whether the options `interval` and `budget` allow another census. */
bool hcen_guile_census_is_due(void);

#endif

/* Where the program calls the monitor: at our interrupts, and after each of
 * Guile's collections. */
#ifndef HCEN_GUILE_SAFE_POINTS_H
#define HCEN_GUILE_SAFE_POINTS_H

#include "heapcensus/monitor.h"

/* Call it once, whether or not there is a recording. */
void hcen_guile_safe_points_start(void);

/* The monitor's callbacks. */
void hcen_guile_request(void *context, hcen_need need);
void hcen_guile_tend(void *context);

/* Takes a census now, and returns whether it was recorded. */
bool hcen_guile_census_now(void);

#endif

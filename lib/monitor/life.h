/* A monitor's life: opening, forking and stopping. Call with the lock held. */
#ifndef HCEN_MONITOR_LIFE_H
#define HCEN_MONITOR_LIFE_H

#include "lib/monitor/state.h"

void hcen_start_in_child(hcen_monitor *monitor);

/* Ends the file, with no last census. */
void hcen_finish_profile(hcen_monitor *monitor);

#endif

/* What `fork` and `exit` do to the monitors that are open. */
#ifndef HCEN_MONITOR_FORKS_H
#define HCEN_MONITOR_FORKS_H

#include "lib/monitor/state.h"

/* These also take the monitor's signal, and give it back. */
void hcen_enlist_monitor(hcen_monitor *monitor);
void hcen_dismiss_monitor(hcen_monitor *monitor);

/* Takes the lock, unless the monitor is NULL or has ended. In a new child of
 * fork it starts the child's profile. */
bool hcen_lock_if_recording(hcen_monitor *monitor);

#endif

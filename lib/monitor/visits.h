/* The calls that a host makes at its safe points. */
#ifndef HCEN_MONITOR_VISITS_H
#define HCEN_MONITOR_VISITS_H

#include "lib/monitor/state.h"

/* Takes the last census and the last figures. Call it without the lock. */
void hcen_visit_last(hcen_monitor *monitor);

#endif

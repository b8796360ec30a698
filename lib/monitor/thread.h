/* The thread that keeps time for a host that has `request`. */
#ifndef HCEN_MONITOR_THREAD_H
#define HCEN_MONITOR_THREAD_H

#include "lib/monitor/state.h"

/* A failure is noted in the profile; the host's own calls then read the clock.
 */
void hcen_thread_start(hcen_monitor *monitor);

/* Call it without the lock. */
void hcen_thread_join(hcen_monitor *monitor);

/* Wakes the thread if it would sleep past what is now planned. */
void hcen_thread_update(hcen_monitor *monitor);

/* Those of all monitors. Async-signal-safe. */
void hcen_wake_threads(void);

#endif

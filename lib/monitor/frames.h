/* The frames of one census, from the host's `count` to the queue. Call with the
 * lock held. */
#ifndef HCEN_MONITOR_FRAMES_H
#define HCEN_MONITOR_FRAMES_H

#include "lib/monitor/state.h"

/* Declares the domain and the series. False on failure. */
bool hcen_frames_declare(hcen_monitor *monitor, const hcen_host *host);

/* Has the host count. If it does, the frames stay open in `counting`. */
void hcen_frames_count(hcen_monitor *monitor, const hcen_plan *plan,
                       bool collected, uint64_t time_ns);

/* Queues the open frames. False if there are none, or if "heap" was refused. */
bool hcen_frames_end(hcen_monitor *monitor, uint64_t *live_bytes);

void hcen_frames_drop(hcen_monitor *monitor);

#endif

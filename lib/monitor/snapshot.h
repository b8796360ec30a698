/* A census in a clone, while the program runs on. Call with the lock held. */
#ifndef HCEN_MONITOR_SNAPSHOT_H
#define HCEN_MONITOR_SNAPSHOT_H

#include "lib/monitor/state.h"

bool hcen_snapshot_is_possible(const hcen_monitor *monitor);

/* At a safe point. False if cloning was refused, so that the census is still
 * due; one that is skipped for lack of memory is not. */
bool hcen_snapshot_start(hcen_monitor *monitor, const hcen_plan *plan,
                         bool collected);

/* Charges the page faults that the last snapshot has caused since. */
void hcen_snapshot_pay_for_faults(hcen_monitor *monitor);

/* When to call hcen_snapshot_look next. */
uint64_t hcen_snapshot_next_look(const hcen_monitor *monitor);

/* Reaps a clone that has ended, and kills one that hangs. */
void hcen_snapshot_look(hcen_monitor *monitor);

/* Whether a clone has been reaped, and waits for hcen_snapshot_finish. */
bool hcen_snapshot_is_counted(const hcen_monitor *monitor);

/* Waits this long for the clone, if there is one, and ends it. Writes its
 * frames, and returns whether there were any. */
bool hcen_snapshot_finish(hcen_monitor *monitor, uint64_t patience_ns);

/* Kills the clone, and does not wait. */
void hcen_snapshot_cut_short(hcen_monitor *monitor);

#endif

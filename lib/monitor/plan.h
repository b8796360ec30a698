/* Decides when a census is due, and how to take it. Call with the lock held. */
#ifndef HCEN_MONITOR_PLAN_H
#define HCEN_MONITOR_PLAN_H

#include "lib/monitor/state.h"

/* What is due by time or growth, or was asked for. `collected` says that a full
 * collection has just been made. */
hcen_plan hcen_plan_census(hcen_monitor *monitor, bool collected);

/* A census outside the budget. */
hcen_plan hcen_plan_for(const hcen_monitor *monitor, hcen_cause cause,
                        bool collected);

/* The census is begun, or given up: either way it is no longer due. */
void hcen_plan_begin(hcen_monitor *monitor, const hcen_plan *plan);

/* Charges the budget, if it pays for that census. */
void hcen_plan_pay(hcen_monitor *monitor, const hcen_plan *plan,
                   uint64_t cost_ns);

/* Gives the credit that the program has earned by now. */
void hcen_plan_earn(hcen_monitor *monitor);

/* Sets what hcen_monitor_due and the thread go by. */
void hcen_plan_ahead(hcen_monitor *monitor);

static inline hcen_work hcen_work_of(hcen_way way, bool traces) {
  if (way == HCEN_IN_SNAPSHOT) {
    return traces ? HCEN_WORK_SNAPSHOT_TRACE : HCEN_WORK_SNAPSHOT_COUNT;
  }
  return traces ? HCEN_WORK_TRACE : HCEN_WORK_COUNT;
}

#endif

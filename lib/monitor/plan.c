#include "lib/monitor/plan.h"

#include "lib/monitor/signals.h"
#include "lib/monitor/snapshot.h"

#define NEVER UINT64_MAX

/* A heap that passes its peak by a fifth, and this much, has grown. */
enum { LEAST_GROWTH = 1 << 20 };

enum { MOST_LOOKS_AFTER_PEAK = 3 };

/* A snapshot takes more CPU than a census in place, and so gives fewer frames,
 * which matter more than pauses to the user of `heapcensus run`. */
static double longest_pause_in_place(const hcen_monitor *monitor) {
  return monitor->pace.is_under_run ? 250e6 : 25e6;
}

static uint64_t grown_from(uint64_t bytes) {
  return bytes + bytes / 5 + LEAST_GROWTH;
}

/* By default it lengthens, so that a second and a week both give a useful
 * number of frames. */
static uint64_t census_interval(const hcen_monitor *monitor, uint64_t now) {
  if (monitor->options.interval_ns) return monitor->options.interval_ns;
  uint64_t age = hcen_age(monitor, now);
  return hcen_least(10 * HCEN_MILLISECOND + age / 30,
                    25 * HCEN_MILLISECOND + age / 500);
}

/* A collection that happens anyway is a bargain, and is taken early. */
static uint64_t gap_before_census(const hcen_monitor *monitor, uint64_t now,
                                  bool collected) {
  uint64_t interval = census_interval(monitor, now);
  if (!collected) return interval;
  if (!hcen_host_has(monitor, HCEN_COLLECTS_ON_REQUEST)) {
    return monitor->options.interval_ns ? interval : interval / 2;
  }
  return monitor->options.interval_ns ? 0 : hcen_age(monitor, now) / 2000;
}

/* ---- How ---- */

static hcen_way way_without_snapshot(const hcen_monitor *monitor,
                                     bool collected) {
  if (collected) return HCEN_IN_PLACE;
  if (!monitor->options.force_off &&
      (monitor->host.collect ||
       hcen_host_has(monitor, HCEN_COLLECTS_ON_REQUEST))) {
    return HCEN_AFTER_COLLECTING;
  }
  return hcen_host_has(monitor, HCEN_NEEDS_COLLECTION) ? HCEN_NOT_NOW
                                                       : HCEN_IN_PLACE;
}

static double expected_cost(const hcen_monitor *monitor, hcen_way way,
                            bool traces, uint64_t bytes) {
  const hcen_pace *pace = &monitor->pace;
  double cost = hcen_pace_expect(pace, hcen_work_of(way, traces), bytes);
  if (way != HCEN_AFTER_COLLECTING) return cost;
  return cost + hcen_pace_expect(pace, HCEN_WORK_COLLECT, bytes);
}

hcen_plan hcen_plan_for(const hcen_monitor *monitor, hcen_cause cause,
                        bool collected) {
  hcen_plan plan = {.cause = cause,
                    .traces = cause == HCEN_BY_SIGNAL
                                  ? monitor->holders != NULL
                                  : monitor->options.holders != 0,
                    .used_bytes = atomic_load(&monitor->used_bytes),
                    .retry_ns = NEVER};
  if (!monitor->host.count) return plan;
  plan.way = way_without_snapshot(monitor, collected);
  /* A caller waits for its census either way. */
  bool minds_pause =
      cause != HCEN_BY_CALL && cause != HCEN_BY_END &&
      !(collected && hcen_host_has(monitor, HCEN_NEEDS_COLLECTION));
  if (hcen_snapshot_is_possible(monitor) &&
      (plan.way == HCEN_NOT_NOW ||
       monitor->options.snapshots == HCEN_SNAPSHOTS_ON ||
       (minds_pause &&
        expected_cost(monitor, plan.way, plan.traces, plan.used_bytes) >
            longest_pause_in_place(monitor)))) {
    plan.way = HCEN_IN_SNAPSHOT;
  }
  return plan;
}

/* ---- Whether it can be paid for ---- */

static double cost_without_trace(const hcen_monitor *monitor,
                                 const hcen_plan *plan) {
  return expected_cost(monitor, plan->way, false, plan->used_bytes);
}

static double cost_with_trace(const hcen_monitor *monitor,
                              const hcen_plan *plan) {
  return expected_cost(monitor, plan->way, true, plan->used_bytes);
}

/* Returns the credit that is lacking, after leaving out a trace if need be. */
static double fit_to_budget(const hcen_monitor *monitor, hcen_plan *plan) {
  const hcen_pace *pace = &monitor->pace;
  double cost = cost_without_trace(monitor, plan);
  if (plan->traces) {
    plan->traces = hcen_pace_credit(pace, HCEN_FOR_TRACES) >=
                   cost_with_trace(monitor, plan) - cost;
  }
  /* Leaves enough for the next collection that happens anyway. */
  if (plan->way == HCEN_AFTER_COLLECTING) {
    cost += hcen_pace_expect(pace, HCEN_WORK_COUNT, plan->used_bytes);
  }
  return cost - hcen_pace_credit(pace, HCEN_FOR_CENSUSES);
}

/* One large allocation may be gone in a moment, and its size says nothing of
 * the cost of a census. So it is counted on credit, unless the user gave a
 * budget. */
static bool is_spike(hcen_monitor *monitor, uint64_t used_bytes) {
  uint64_t before = monitor->last_seen_bytes;
  monitor->last_seen_bytes = used_bytes;
  if (before && used_bytes > 2 * before + LEAST_GROWTH) {
    monitor->spike_bytes = used_bytes;
  } else if (used_bytes < monitor->spike_bytes / 2) {
    monitor->spike_bytes = 0;
  }
  return monitor->pace.least_load > 0 &&
         monitor->spike_bytes > 2 * monitor->most_counted_bytes &&
         used_bytes > 2 * monitor->most_counted_bytes;
}

/* With holders on, the credit for peaks is saved for a trace. */
static bool plan_for_growth(hcen_monitor *monitor, bool collected,
                            hcen_plan *plan) {
  *plan = hcen_plan_for(monitor, HCEN_BY_GROWTH, collected);
  bool spikes = is_spike(monitor, plan->used_bytes);
  uint64_t peak =
      plan->traces ? monitor->most_traced_bytes : monitor->most_counted_bytes;
  if (plan->way == HCEN_NOT_NOW || plan->used_bytes < grown_from(peak)) {
    return false;
  }
  return spikes ||
         hcen_pace_credit(&monitor->pace, HCEN_FOR_PEAKS) >=
             expected_cost(monitor, plan->way, plan->traces, plan->used_bytes);
}

static void note_growth(hcen_monitor *monitor, uint64_t now, uint64_t bytes) {
  if (bytes <= monitor->peak.bytes + monitor->peak.bytes / 32) return;
  monitor->peak = (hcen_peak){.bytes = bytes, .time_ns = now};
}

/* A heap that has stopped growing may be garbage by now, and only a census
 * tells a peak from a leak. So a few more are due, at gaps that double. */
static uint64_t next_look_after_peak(const hcen_monitor *monitor,
                                     uint64_t now) {
  const hcen_peak *peak = &monitor->peak;
  uint64_t age = hcen_age(monitor, peak->time_ns);
  if (peak->looks == MOST_LOOKS_AFTER_PEAK || hcen_age(monitor, now) > 2 * age)
    return NEVER;
  return hcen_most(peak->time_ns, monitor->last_census_ns) +
         (age / 16 << peak->looks);
}

/* They are paid for as the peak was, or under `run` taken on credit. */
static bool plan_after_peak(const hcen_monitor *monitor, hcen_plan *plan) {
  const hcen_pace *pace = &monitor->pace;
  double cost = cost_without_trace(monitor, plan);
  plan->traces = false;
  plan->looks_after_peak = true;
  if (hcen_pace_credit(pace, HCEN_FOR_PEAKS) < cost) {
    return pace->is_under_run &&
           hcen_pace_credit(pace, HCEN_FOR_CENSUSES) >= -cost;
  }
  plan->cause = HCEN_BY_GROWTH;
  return true;
}

static hcen_plan not_before(uint64_t time_ns) {
  return (hcen_plan){.way = HCEN_NOT_NOW, .retry_ns = time_ns};
}

static hcen_plan plan_periodic(hcen_monitor *monitor, bool collected) {
  uint64_t now = hcen_now(monitor->recorder);
  uint64_t interval = census_interval(monitor, now);
  hcen_plan plan;
  note_growth(monitor, now, atomic_load(&monitor->used_bytes));
  if (plan_for_growth(monitor, collected, &plan)) return plan;
  if (plan.way == HCEN_NOT_NOW) return not_before(now + HCEN_SECOND);

  uint64_t due_ns =
      monitor->last_census_ns + gap_before_census(monitor, now, collected);
  if (now < due_ns &&
      plan.used_bytes < grown_from(monitor->most_counted_bytes)) {
    return not_before(due_ns);
  }
  if (!hcen_has_room(monitor->heap)) return not_before(now + interval);
  plan.cause = HCEN_BY_TIME;
  double lacking = fit_to_budget(monitor, &plan);
  uint64_t look_ns = next_look_after_peak(monitor, now);
  if (lacking <= 0 || (now >= look_ns && plan_after_peak(monitor, &plan)))
    return plan;
  double wait = lacking / monitor->pace.rate;
  uint64_t wait_ns = wait < 1e9 ? (uint64_t)wait : HCEN_SECOND;
  if (look_ns > now) wait_ns = hcen_least(wait_ns, look_ns - now);
  return not_before(now + hcen_most(interval / 4 + HCEN_MILLISECOND, wait_ns));
}

/* ---- When ---- */

static void take_requests(hcen_monitor *monitor) {
  unsigned signals = hcen_signal_count((int)monitor->options.signal);
  if (atomic_exchange(&monitor->signals_seen, signals) != signals) {
    monitor->owes_census = true;
    monitor->owed_cause = HCEN_BY_SIGNAL;
  }
  if (atomic_exchange(&monitor->was_asked, false)) {
    monitor->owes_census = true;
    monitor->owed_cause = HCEN_BY_CALL;
  }
}

static bool is_within_budget(hcen_cause cause) {
  return cause == HCEN_BY_TIME || cause == HCEN_BY_GROWTH;
}

hcen_plan hcen_plan_census(hcen_monitor *monitor, bool collected) {
  take_requests(monitor);
  const hcen_snapshot *snapshot = &monitor->snapshot;
  if (snapshot->is_under_way &&
      !(monitor->owes_census && is_within_budget(snapshot->plan.cause))) {
    return not_before(NEVER);
  }
  if (monitor->owes_census) {
    return hcen_plan_for(monitor, monitor->owed_cause, collected);
  }
  if (monitor->options.periodic_off || !monitor->host.count) {
    return not_before(NEVER);
  }
  return plan_periodic(monitor, collected);
}

void hcen_plan_begin(hcen_monitor *monitor, const hcen_plan *plan) {
  monitor->owes_census = false;
  monitor->last_census_ns = hcen_now(monitor->recorder);
  if (plan->looks_after_peak) monitor->peak.looks++;
  monitor->most_counted_bytes =
      hcen_most(monitor->most_counted_bytes, plan->used_bytes);
  if (plan->traces) {
    monitor->most_traced_bytes =
        hcen_most(monitor->most_traced_bytes, plan->used_bytes);
  }
}

void hcen_plan_pay(hcen_monitor *monitor, const hcen_plan *plan,
                   uint64_t cost_ns) {
  hcen_pace *pace = &monitor->pace;
  double cost = (double)cost_ns;
  if (plan->cause == HCEN_BY_GROWTH) {
    hcen_pace_spend(pace, HCEN_FOR_PEAKS, cost);
  } else if (plan->cause == HCEN_BY_TIME) {
    double plain = plan->traces ? cost_without_trace(monitor, plan) : cost;
    if (plain > cost) plain = cost;
    hcen_pace_spend(pace, HCEN_FOR_CENSUSES, plain);
    hcen_pace_spend(pace, HCEN_FOR_TRACES, cost - plain);
  }
}

void hcen_plan_earn(hcen_monitor *monitor) {
  hcen_snapshot_pay_for_faults(monitor);
  uint64_t charged = atomic_exchange(&monitor->charged_ns, 0);
  monitor->our_cpu_ns += charged;
  hcen_pace_spend(&monitor->pace, HCEN_FOR_CENSUSES, (double)charged);
  uint64_t cpu = hcen_process_cpu(monitor);
  hcen_times now = {.age = hcen_age(monitor, hcen_now(monitor->recorder)),
                    .program_cpu = cpu - hcen_least(cpu, monitor->our_cpu_ns),
                    .our_cpu = monitor->our_cpu_ns};
  hcen_pace_earn(&monitor->pace, now, atomic_load(&monitor->used_bytes));
}

/* A size at which it is worth planning again. */
static uint64_t next_size_of_note(const hcen_monitor *monitor) {
  if (monitor->options.periodic_off) return NEVER;
  uint64_t used = atomic_load(&monitor->used_bytes);
  uint64_t peak = monitor->options.holders ? monitor->most_traced_bytes
                                           : monitor->most_counted_bytes;
  return hcen_most(grown_from(peak), used + used / 16 + 1);
}

void hcen_plan_ahead(hcen_monitor *monitor) {
  if (monitor->recorder->stopped) atomic_store(&monitor->has_ended, true);
  hcen_plan plan = hcen_plan_census(monitor, false);
  uint64_t now = hcen_now(monitor->recorder);
  uint64_t chores_ns = monitor->figures.next_ns;
  if (monitor->host.tend) {
    chores_ns = hcen_least(chores_ns, monitor->next_tending_ns);
  }
  bool has_chores = chores_ns <= now || monitor->has_new_notes ||
                    monitor->recorder->queue.length > 0 ||
                    hcen_snapshot_is_counted(monitor);
  int need = has_chores ? HCEN_NEED_FIGURES : HCEN_NO_NEED;
  if (plan.way != HCEN_NOT_NOW) {
    need = plan.way == HCEN_AFTER_COLLECTING ? HCEN_NEED_COLLECTION
                                             : HCEN_NEED_PAUSE;
  }
  /* What is due already stands in `need`. */
  uint64_t next_ns =
      hcen_least(plan.retry_ns, hcen_snapshot_next_look(monitor));
  if (chores_ns > now) next_ns = hcen_least(next_ns, chores_ns);
  atomic_store(&monitor->next_ns, next_ns);
  atomic_store(&monitor->due_at_bytes, next_size_of_note(monitor));
  atomic_store(&monitor->need, need);
}

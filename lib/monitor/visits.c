#include "lib/monitor/visits.h"

#include <errno.h>

#include "lib/base/memory.h"
#include "lib/monitor/figures.h"
#include "lib/monitor/forks.h"
#include "lib/monitor/frames.h"
#include "lib/monitor/notes.h"
#include "lib/monitor/plan.h"
#include "lib/monitor/signals.h"
#include "lib/monitor/snapshot.h"
#include "lib/monitor/thread.h"

/* How long the end of a program waits for a snapshot that nobody asked for. */
#define PATIENCE_AT_END (2 * HCEN_SECOND)
/* A clone that hangs is ended all the same. */
#define ENDLESS_PATIENCE UINT64_MAX

/* ---- Between visits ---- */

static bool was_signalled(const hcen_monitor *monitor) {
  return monitor->options.signal &&
         hcen_signal_count((int)monitor->options.signal) !=
             atomic_load(&monitor->signals_seen);
}

bool hcen_monitor_due(hcen_monitor *monitor, uint64_t used_bytes) {
  if (!monitor || atomic_load(&monitor->has_ended)) return false;
  if (used_bytes) {
    atomic_store_explicit(&monitor->used_bytes, used_bytes,
                          memory_order_relaxed);
  }
  return atomic_load(&monitor->need) != HCEN_NO_NEED ||
         used_bytes >= atomic_load(&monitor->due_at_bytes) ||
         atomic_load(&monitor->has_forked) ||
         atomic_load(&monitor->was_asked) || was_signalled(monitor) ||
         (!atomic_load(&monitor->thread.runs) &&
          hcen_now(monitor->recorder) >= atomic_load(&monitor->next_ns));
}

hcen_need hcen_monitor_need(const hcen_monitor *monitor) {
  if (!monitor || atomic_load(&monitor->has_ended)) return HCEN_NEED_FIGURES;
  int need = atomic_load(&monitor->need);
  return need == HCEN_NO_NEED ? HCEN_NEED_FIGURES : (hcen_need)need;
}

bool hcen_monitor_is_asked(const hcen_monitor *monitor) {
  return monitor && !atomic_load(&monitor->has_ended) &&
         (atomic_load(&monitor->was_asked) || was_signalled(monitor) ||
          atomic_load(&monitor->owes_census));
}

void hcen_monitor_ask(hcen_monitor *monitor) {
  if (!monitor) return;
  atomic_store(&monitor->was_asked, true);
  if (atomic_load(&monitor->thread.runs)) hcen_wake_threads();
}

void hcen_monitor_charge(hcen_monitor *monitor, uint64_t cpu_ns) {
  if (monitor) atomic_fetch_add(&monitor->charged_ns, cpu_ns);
}

void hcen_monitor_end_snapshot(hcen_monitor *monitor) {
  if (!hcen_lock_if_recording(monitor)) return;
  int saved_errno = errno;
  hcen_snapshot_cut_short(monitor);
  /* Until the clone is gone, a write copies a page, and splits a huge one. */
  hcen_clone_wait(&monitor->snapshot.clone);
  errno = saved_errno;
  hcen_unlock(monitor->recorder);
}

/* ---- A visit ---- */

typedef struct monitor_visit {
  hcen_monitor *monitor;
  int saved_errno;
  bool has_counted;
  bool wants_figures;
} monitor_visit;

static bool begin_visit(hcen_monitor *monitor, monitor_visit *visit) {
  if (!monitor || atomic_exchange(&monitor->is_visited, true)) return false;
  *visit = (monitor_visit){.monitor = monitor, .saved_errno = errno};
  if (hcen_lock_if_recording(monitor)) {
    if (!monitor->recorder->writing) {
      monitor->visitor = pthread_self();
      hcen_plan_earn(monitor);
      hcen_snapshot_look(monitor);
      return true;
    }
    hcen_unlock(monitor->recorder);
  }
  atomic_store(&monitor->is_visited, false);
  atomic_store(&monitor->next_ns, 0);
  hcen_thread_update(monitor);
  return false;
}

static void leave_visit(const monitor_visit *visit) {
  hcen_monitor *monitor = visit->monitor;
  hcen_plan_ahead(monitor);
  atomic_store(&monitor->is_visited, false);
  /* Only a change is an answer: a minor collection does not meet the need for
   * a full one. */
  if (atomic_load(&monitor->need) != atomic_load(&monitor->thread.requested) ||
      visit->has_counted) {
    atomic_store(&monitor->thread.requested, HCEN_NO_NEED);
    atomic_fetch_add(&monitor->thread.visits, 1);
  }
  hcen_thread_update(monitor);
  hcen_unlock(monitor->recorder);
  errno = visit->saved_errno;
}

static void tend_host(hcen_monitor *monitor) {
  uint64_t now = hcen_now(monitor->recorder);
  if (!monitor->host.tend || now < monitor->next_tending_ns) return;
  monitor->next_tending_ns =
      now + 200 * HCEN_MILLISECOND +
      hcen_least(hcen_age(monitor, now) / 500, HCEN_SECOND);
  uint64_t since = hcen_process_cpu(monitor);
  monitor->host.tend(monitor->host.context);
  hcen_pace_spend(&monitor->pace, HCEN_FOR_CENSUSES,
                  (double)hcen_lap(monitor, &since));
}

static void do_chores(const monitor_visit *visit) {
  hcen_monitor *monitor = visit->monitor;
  tend_host(monitor);
  if (atomic_exchange(&monitor->has_missed_child, false)) {
    hcen_monitor_missed(monitor, "heap.fork",
                        "A child that was forked during a long census was not "
                        "recorded.");
  }
  if (visit->wants_figures ||
      hcen_figures_are_due(monitor, visit->has_counted)) {
    /* The first frame reads what the others can reuse. */
    bool is_free = visit->wants_figures || !monitor->figures.process;
    uint64_t since = hcen_process_cpu(monitor);
    hcen_figures_record_process(monitor, true);
    hcen_notes_flush(monitor);
    uint64_t cost = hcen_lap(monitor, &since);
    if (!is_free) {
      hcen_pace_spend(&monitor->pace, HCEN_FOR_FIGURES, (double)cost);
    }
  }
  hcen_notes_flush(monitor);
}

static void end_visit(const monitor_visit *visit) {
  do_chores(visit);
  if (visit->has_counted) hcen_sampler_drop_ticks(visit->monitor->sampler);
  leave_visit(visit);
}

/* ---- A census in this process ---- */

static void count_in_place(hcen_monitor *monitor, const hcen_plan *plan,
                           bool collected) {
  hcen_plan_begin(monitor, plan);
  uint64_t since = hcen_process_cpu(monitor);
  uint64_t start = hcen_now(monitor->recorder);
  hcen_frames_count(monitor, plan, collected, start);
  hcen_counting *counting = &monitor->counting;
  counting->cpu_ns = hcen_lap(monitor, &since);
  hcen_pace_learn_load(&monitor->pace, hcen_now(monitor->recorder) - start,
                       counting->cpu_ns);
  if (counting->is_open) {
    hcen_pace_learn(&monitor->pace, hcen_work_of(plan->way, plan->traces),
                    counting->cpu_ns, plan->used_bytes);
  }
}

/* Writes what was counted, and pays for it and its collection. */
static bool conclude_census(monitor_visit *visit, uint64_t collection_cpu_ns) {
  hcen_monitor *monitor = visit->monitor;
  const hcen_counting *counting = &monitor->counting;
  uint64_t since = hcen_process_cpu(monitor);
  hcen_figures_measure(monitor);
  const hcen_figures *figures = &monitor->figures;
  uint64_t live_bytes = 0;
  bool recorded = hcen_frames_end(monitor, &live_bytes);
  if (counting->frames.collected && figures->hosts_live_bytes) {
    live_bytes = figures->hosts_live_bytes;
  }
  if (recorded) {
    monitor->has_census = true;
    monitor->failed_snapshots = 0;
    hcen_figures_record_census(monitor, &figures->sizes, live_bytes,
                               counting->frames.time_ns);
  }
  hcen_notes_flush(monitor);
  monitor->last_census_ns = hcen_now(monitor->recorder);
  hcen_plan_pay(
      monitor, &counting->plan,
      collection_cpu_ns + counting->cpu_ns + hcen_lap(monitor, &since));
  visit->has_counted = true;
  visit->wants_figures = counting->plan.cause > HCEN_BY_GROWTH;
  return recorded && !monitor->recorder->stopped;
}

/* The lock is let go, as a collection may run finalizers or stop threads. */
static bool collect_and_count(monitor_visit *visit, const hcen_plan *plan) {
  hcen_monitor *monitor = visit->monitor;
  hcen_recorder *recorder = monitor->recorder;
  uint64_t since = hcen_process_cpu(monitor);
  hcen_unlock(recorder);
  bool collected = monitor->host.collect(monitor->host.context);
  if (!hcen_lock_if_recording(monitor)) {
    hcen_lock(recorder);
    return false;
  }
  uint64_t cost = hcen_lap(monitor, &since);
  if (collected) {
    hcen_pace_learn(&monitor->pace, HCEN_WORK_COLLECT, cost, plan->used_bytes);
  } else if (hcen_host_has(monitor, HCEN_NEEDS_COLLECTION)) {
    hcen_plan_begin(monitor, plan);
    hcen_plan_pay(monitor, plan, cost);
    return false;
  }
  count_in_place(monitor, plan, collected);
  return conclude_census(visit, cost);
}

/* ---- A census of any kind ---- */

/* Frames are written in the order of their times. */
static void make_way(hcen_monitor *monitor, const hcen_plan *plan) {
  if (plan->way != HCEN_NOT_NOW) hcen_snapshot_finish(monitor, 0);
}

/* Returns whether it has been recorded by now. */
static bool carry_out(monitor_visit *visit, hcen_plan plan, bool collected) {
  hcen_monitor *monitor = visit->monitor;
  make_way(monitor, &plan);
  if (plan.way == HCEN_IN_SNAPSHOT) {
    if (hcen_snapshot_start(monitor, &plan, collected)) {
      visit->has_counted = true;
      visit->wants_figures = plan.cause > HCEN_BY_GROWTH;
      return false;
    }
    plan = plan.cause > HCEN_BY_GROWTH
               ? hcen_plan_for(monitor, plan.cause, collected)
               : hcen_plan_census(monitor, collected);
  }
  if (plan.way == HCEN_AFTER_COLLECTING && monitor->host.collect) {
    return collect_and_count(visit, &plan);
  }
  if (plan.way != HCEN_IN_PLACE) return false;
  count_in_place(monitor, &plan, collected);
  return conclude_census(visit, 0);
}

static void take_finished_snapshot(hcen_monitor *monitor) {
  if (hcen_snapshot_is_counted(monitor)) hcen_snapshot_finish(monitor, 0);
}

void hcen_monitor_poll(hcen_monitor *monitor) {
  monitor_visit visit;
  if (!hcen_monitor_due(monitor, 0) &&
      (!hcen_monitor_is_recording(monitor) ||
       atomic_load(&monitor->used_bytes) <
           atomic_load(&monitor->due_at_bytes))) {
    return;
  }
  if (!begin_visit(monitor, &visit)) return;
  take_finished_snapshot(monitor);
  if (!hcen_host_has(monitor, HCEN_COLLECTS_ON_REQUEST)) {
    carry_out(&visit, hcen_plan_census(monitor, false), false);
  }
  end_visit(&visit);
}

static bool census_and_wait(monitor_visit *visit, hcen_cause cause) {
  hcen_monitor *monitor = visit->monitor;
  if (hcen_host_has(monitor, HCEN_COLLECTS_ON_REQUEST)) return false;
  hcen_snapshot_finish(monitor, ENDLESS_PATIENCE);
  /* The clone itself may find that it is refused. */
  for (int attempt = 0; attempt < 2; attempt++) {
    if (carry_out(visit, hcen_plan_for(monitor, cause, false), false)) {
      return true;
    }
    if (!monitor->snapshot.is_under_way) break;
    if (hcen_snapshot_finish(monitor, ENDLESS_PATIENCE)) return true;
    if (hcen_snapshot_is_possible(monitor)) break;
  }
  return false;
}

bool hcen_monitor_census(hcen_monitor *monitor) {
  monitor_visit visit;
  if (!begin_visit(monitor, &visit)) return false;
  bool recorded = census_and_wait(&visit, HCEN_BY_CALL);
  end_visit(&visit);
  return recorded;
}

void hcen_visit_last(hcen_monitor *monitor) {
  monitor_visit visit;
  if (!begin_visit(monitor, &visit)) return;
  hcen_snapshot_finish(monitor, monitor->snapshot.plan.cause > HCEN_BY_GROWTH
                                    ? ENDLESS_PATIENCE
                                    : PATIENCE_AT_END);
  bool is_periodic = !monitor->options.periodic_off;
  hcen_plan_census(monitor, false); /* Hears of a signal that has just come. */
  if ((is_periodic || monitor->owes_census) &&
      !hcen_host_has(monitor, HCEN_NO_LAST_CENSUS)) {
    census_and_wait(&visit,
                    monitor->owes_census ? monitor->owed_cause : HCEN_BY_END);
  }
  visit.wants_figures |= is_periodic;
  monitor->next_tending_ns = 0;
  end_visit(&visit);
}

/* ---- The host's own collections ---- */

void hcen_monitor_settled(hcen_monitor *monitor) {
  if (!monitor) return;
  atomic_store(&monitor->has_settled, true);
  monitor_visit visit;
  if (!begin_visit(monitor, &visit)) return;
  if (monitor->snapshot.was_ended) hcen_snapshot_finish(monitor, 0);
  take_finished_snapshot(monitor);
  hcen_plan plan = hcen_plan_census(monitor, true);
  if (plan.way != HCEN_IN_PLACE) {
    leave_visit(&visit);
    return;
  }
  make_way(monitor, &plan);
  count_in_place(monitor, &plan, true);
  atomic_store(&monitor->awaits_collected, true);
  hcen_unlock(monitor->recorder);
  errno = visit.saved_errno;
}

/* Returns what the budget owes for it. */
static uint64_t learn_from_collection(hcen_monitor *monitor,
                                      const hcen_collection *collection,
                                      uint64_t counting_cpu_ns) {
  uint64_t cost =
      collection->cpu_ns - hcen_least(collection->cpu_ns, counting_cpu_ns);
  if (collection->full && cost) {
    hcen_pace_learn(&monitor->pace, HCEN_WORK_COLLECT, cost,
                    atomic_load(&monitor->used_bytes));
  }
  if (!collection->forced) return 0;
  monitor->our_cpu_ns += cost;
  return cost;
}

static void resume_after_settling(hcen_monitor *monitor,
                                  const hcen_collection *collection) {
  monitor_visit visit = {.monitor = monitor, .saved_errno = errno};
  hcen_lock(monitor->recorder);
  hcen_plan *plan = &monitor->counting.plan;
  if (collection->forced) plan->way = HCEN_AFTER_COLLECTING;
  uint64_t cost = monitor->counting.cpu_ns;
  /* The walk saw only what is live, however much garbage there was before. */
  if (monitor->counting.is_open) {
    plan->used_bytes = atomic_load(&monitor->used_bytes);
    hcen_pace_learn(&monitor->pace, hcen_work_of(plan->way, plan->traces), cost,
                    plan->used_bytes);
  }
  conclude_census(&visit, learn_from_collection(monitor, collection, cost));
  end_visit(&visit);
}

void hcen_monitor_collected(hcen_monitor *monitor,
                            const hcen_collection *given) {
  hcen_collection collection;
  if (!monitor) return;
  hcen_copy_sized(&collection, sizeof collection, given);
  bool is_due = hcen_monitor_due(monitor, collection.used_bytes);
  bool had_settled = atomic_exchange(&monitor->has_settled, false);
  if (atomic_exchange(&monitor->awaits_collected, false)) {
    resume_after_settling(monitor, &collection);
    return;
  }
  monitor_visit visit;
  if (!(is_due || collection.full || collection.forced) ||
      !begin_visit(monitor, &visit)) {
    return;
  }
  take_finished_snapshot(monitor);
  uint64_t cost = learn_from_collection(monitor, &collection, 0);
  hcen_plan plan = hcen_plan_census(monitor, collection.full);
  if (plan.way == HCEN_IN_PLACE && had_settled) plan.way = HCEN_NOT_NOW;
  hcen_plan payer = {.cause =
                         plan.way == HCEN_NOT_NOW ? HCEN_BY_TIME : plan.cause};
  hcen_plan_pay(monitor, &payer, cost);
  carry_out(&visit, plan, collection.full);
  if (collection.full && !visit.has_counted) {
    hcen_figures_record_peak(monitor, collection.used_bytes);
  }
  end_visit(&visit);
}

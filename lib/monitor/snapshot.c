#include "lib/monitor/snapshot.h"

#include <errno.h>
#include <string.h>

#include "lib/base/memory.h"
#include "lib/monitor/cgroup.h"
#include "lib/monitor/figures.h"
#include "lib/monitor/frames.h"
#include "lib/monitor/notes.h"
#include "lib/monitor/plan.h"

#define REFUSAL_LASTS (600 * HCEN_SECOND)
#define LEAST_TIME_TO_HANG (60 * HCEN_SECOND)

enum {
  /* On a busy machine the clone gets about a tenth of a core. */
  EXPECTED_COSTS_TO_HANG = 50,
  /* The clone's tables, and the pages that either side writes meanwhile. */
  HEAP_BYTES_PER_SPARE_BYTE = 8,
  LEAST_SPARE_BYTES = 16 << 20
};

bool hcen_snapshot_is_possible(const hcen_monitor *monitor) {
  return hcen_host_has(monitor, HCEN_CAN_SNAPSHOT) &&
         monitor->options.snapshots != HCEN_SNAPSHOTS_OFF &&
         hcen_now(monitor->recorder) >= monitor->snapshot.refused_until_ns;
}

/* ---- In the clone ---- */

typedef struct clone_task {
  hcen_monitor *monitor;
  bool collected;
} clone_task;

static hcen_clone_outcome count_in_clone(void *context, hcen_mailbox *mailbox) {
  const clone_task *task = context;
  hcen_monitor *monitor = task->monitor;
  hcen_recorder *recorder = monitor->recorder;
  const hcen_snapshot *snapshot = &monitor->snapshot;
  hcen_arena arena = {0};
  monitor->arena = &arena;
  hcen_transfer_begin(recorder);
  hcen_frames_count(monitor, &snapshot->plan, task->collected,
                    snapshot->time_ns);
  bool counted = hcen_frames_end(monitor, &mailbox->live_bytes);
  hcen_notes_queue(monitor);
  hcen_buffer packed = {.allocator = &recorder->config.allocator};
  hcen_transfer_pack(recorder, &snapshot->parting,
                     hcen_host_has(monitor, HCEN_DESCRIBES_IN_SNAPSHOT),
                     &packed);
  monitor->arena = NULL;
  if (recorder->stopped || packed.failed ||
      packed.length > HCEN_MAILBOX_BYTES) {
    return HCEN_CLONE_STARVED;
  }
  memcpy(mailbox->bytes, packed.bytes, packed.length);
  mailbox->length = packed.length;
  return counted ? HCEN_CLONE_COUNTED : HCEN_CLONE_DECLINED;
}

/* ---- Starting ---- */

static void note_short_memory(hcen_monitor *monitor) {
  monitor->failed_snapshots++;
  hcen_monitor_skipped(monitor, "snapshot.memory",
                       "Memory was too short for a snapshot.");
}

static void note_refusal(hcen_monitor *monitor) {
  monitor->snapshot.refused_until_ns =
      hcen_now(monitor->recorder) + REFUSAL_LASTS;
  hcen_monitor_skipped(
      monitor, "snapshot.refused",
      monitor->options.force_off
          ? "The system refused a snapshot, and force=off forbids a collection "
            "in its place."
          : "The system refused a snapshot, so the program was paused "
            "instead.");
}

/* Returns zero, or an errno value. */
static int make_clone(hcen_monitor *monitor, bool collected) {
  hcen_snapshot *snapshot = &monitor->snapshot;
  if (!monitor->probe) {
    monitor->probe =
        hcen_allocate(&monitor->recorder->config.allocator, HCEN_PROBE_BYTES);
  }
  uint64_t needed =
      snapshot->plan.used_bytes / HEAP_BYTES_PER_SPARE_BYTE + LEAST_SPARE_BYTES;
  if (!monitor->probe || hcen_spare_memory("", "self") < needed) return ENOMEM;
  clone_task task = {monitor, collected};
  const hcen_host *host = &monitor->host;
  if (host->cloning) host->cloning(host->context, true);
  int code = hcen_clone_start(&snapshot->clone, count_in_clone, &task);
  if (host->cloning) host->cloning(host->context, false);
  if (code) return code;
  /* A test's clock knows nothing of real faults. */
  if (!monitor->host.cpu_clock)
    snapshot->faults = hcen_faults_begin(monitor->probe);
  snapshot->earlier_faults_cpu_ns = snapshot->faults_cpu_ns;
  snapshot->faults_cpu_ns = 0;
  return 0;
}

bool hcen_snapshot_start(hcen_monitor *monitor, const hcen_plan *plan,
                         bool collected) {
  uint64_t since = hcen_process_cpu(monitor);
  hcen_snapshot *snapshot = &monitor->snapshot;
  hcen_figures_measure(monitor);
  snapshot->plan = *plan;
  snapshot->sizes = monitor->figures.sizes;
  snapshot->parting = hcen_parting_of(monitor->recorder);
  snapshot->time_ns = hcen_now(monitor->recorder);
  int code = make_clone(monitor, collected);
  snapshot->pause_cpu_ns = hcen_lap(monitor, &since);
  snapshot->is_under_way = code == 0;
  if (code) hcen_plan_pay(monitor, plan, snapshot->pause_cpu_ns);
  if (code && code != ENOMEM) {
    note_refusal(monitor);
    return false;
  }
  if (code) note_short_memory(monitor);
  hcen_plan_begin(monitor, plan);
  return true;
}

void hcen_snapshot_pay_for_faults(hcen_monitor *monitor) {
  hcen_snapshot *snapshot = &monitor->snapshot;
  uint64_t cost =
      hcen_faults_take_cost(&snapshot->faults, snapshot->clone.process != 0);
  snapshot->faults_cpu_ns += cost;
  monitor->our_cpu_ns += cost;
  hcen_plan_pay(monitor, &(hcen_plan){.cause = snapshot->plan.cause}, cost);
}

/* ---- Waiting ---- */

bool hcen_snapshot_is_counted(const hcen_monitor *monitor) {
  return monitor->snapshot.is_under_way && !monitor->snapshot.clone.process;
}

uint64_t hcen_snapshot_next_look(const hcen_monitor *monitor) {
  const hcen_snapshot *snapshot = &monitor->snapshot;
  if (!snapshot->clone.process) return UINT64_MAX;
  uint64_t now = hcen_now(monitor->recorder);
  return now + HCEN_MILLISECOND + (now - snapshot->time_ns) / 8;
}

void hcen_snapshot_look(hcen_monitor *monitor) {
  hcen_snapshot *snapshot = &monitor->snapshot;
  if (!snapshot->is_under_way || hcen_clone_reap(&snapshot->clone) ||
      snapshot->was_ended)
    return;
  double expected = hcen_pace_expect(&monitor->pace, HCEN_WORK_SNAPSHOT_TRACE,
                                     snapshot->plan.used_bytes);
  if (hcen_now(monitor->recorder) - snapshot->time_ns >
      LEAST_TIME_TO_HANG + (uint64_t)expected * EXPECTED_COSTS_TO_HANG) {
    snapshot->was_ended = true;
    hcen_clone_kill(&snapshot->clone);
    monitor->failed_snapshots++;
    hcen_monitor_skipped(monitor, "snapshot.hung",
                         "A snapshot took far too long, and was ended.");
  }
}

/* If someone was waiting for it. */
static void owe_again(hcen_monitor *monitor) {
  hcen_cause cause = monitor->snapshot.plan.cause;
  if (cause != HCEN_BY_SIGNAL && cause != HCEN_BY_CALL) return;
  monitor->owes_census = true;
  monitor->owed_cause = cause;
}

void hcen_snapshot_cut_short(hcen_monitor *monitor) {
  hcen_snapshot *snapshot = &monitor->snapshot;
  if (!snapshot->is_under_way || hcen_clone_reap(&snapshot->clone)) return;
  snapshot->was_ended = true;
  hcen_clone_kill(&snapshot->clone);
  owe_again(monitor);
  hcen_monitor_skipped(monitor, "snapshot.ended",
                       "A snapshot gave way to a collection, another census or "
                       "the program's end.");
}

static void await_clone(hcen_monitor *monitor, uint64_t patience_ns) {
  uint64_t start = hcen_read_clock(CLOCK_MONOTONIC);
  while (monitor->snapshot.clone.process) {
    hcen_snapshot_look(monitor);
    uint64_t waited = hcen_read_clock(CLOCK_MONOTONIC) - start;
    if (!monitor->snapshot.clone.process || waited >= patience_ns) break;
    struct timespec nap = hcen_timespec(HCEN_MILLISECOND / 4 + waited / 16);
    nanosleep(&nap, NULL);
  }
}

/* ---- Finishing ---- */

static bool take_mail(hcen_monitor *monitor) {
  hcen_snapshot *snapshot = &monitor->snapshot;
  const hcen_mailbox *mailbox = snapshot->clone.mailbox;
  hcen_clone_outcome outcome = mailbox->outcome;
  if (outcome >= HCEN_CLONE_DECLINED &&
      (mailbox->length > HCEN_MAILBOX_BYTES ||
       !hcen_transfer_unpack(monitor->recorder, &snapshot->parting,
                             mailbox->bytes, mailbox->length))) {
    outcome = HCEN_CLONE_DIED;
  }
  if (outcome == HCEN_CLONE_COUNTED) {
    hcen_figures_record_census(monitor, &snapshot->sizes, mailbox->live_bytes,
                               snapshot->time_ns);
  } else if (outcome == HCEN_CLONE_STARVED) {
    note_short_memory(monitor);
  } else if (outcome == HCEN_CLONE_REFUSED) {
    note_refusal(monitor);
    owe_again(monitor);
  } else if (outcome == HCEN_CLONE_DIED && !snapshot->was_ended) {
    monitor->failed_snapshots++;
    hcen_monitor_skipped(monitor, "snapshot.died",
                         "A snapshot crashed or was killed.");
  }
  return outcome == HCEN_CLONE_COUNTED;
}

bool hcen_snapshot_finish(hcen_monitor *monitor, uint64_t patience_ns) {
  hcen_snapshot *snapshot = &monitor->snapshot;
  if (!snapshot->is_under_way) return false;
  await_clone(monitor, patience_ns);
  hcen_snapshot_cut_short(monitor);
  hcen_clone_wait(&snapshot->clone);
  uint64_t since = hcen_process_cpu(monitor);
  bool counted = take_mail(monitor);
  hcen_clone_free(&snapshot->clone);
  snapshot->is_under_way = snapshot->was_ended = false;
  hcen_notes_flush(monitor);

  const hcen_plan *plan = &snapshot->plan;
  uint64_t cost = snapshot->clone.cpu_ns + snapshot->pause_cpu_ns;
  if (counted) {
    monitor->has_census = true;
    monitor->failed_snapshots = 0;
    hcen_pace_learn(&monitor->pace, hcen_work_of(plan->way, plan->traces),
                    cost + hcen_most(snapshot->faults_cpu_ns,
                                     snapshot->earlier_faults_cpu_ns),
                    plan->used_bytes);
  }
  hcen_plan_pay(monitor, plan, cost + hcen_lap(monitor, &since));
  return counted;
}

#include "lib/monitor/thread.h"

#include <errno.h>
#include <linux/futex.h>
#include <signal.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "lib/monitor/figures.h"
#include "lib/monitor/notes.h"
#include "lib/monitor/plan.h"
#include "lib/monitor/snapshot.h"

/* Between requests that get no answer; it doubles from the first to the last.
 */
#define FIRST_PATIENCE (4 * HCEN_MILLISECOND)
#define LAST_PATIENCE HCEN_SECOND
/* A host that is this late is idle, or deep in foreign code. */
#define LATE_FOR_FIGURES (100 * HCEN_MILLISECOND)
#define LONGEST_SLEEP (3600 * HCEN_SECOND)

/* A futex can be woken from a signal handler, holds no state that a fork could
 * break, and times out by the monotonic clock. */
static atomic_uint wakings;

void hcen_wake_threads(void) {
  int saved_errno = errno;
  atomic_fetch_add(&wakings, 1);
  syscall(SYS_futex, &wakings, FUTEX_WAKE_PRIVATE, INT32_MAX, NULL, NULL, 0);
  errno = saved_errno;
}

static void sleep_unless_woken(unsigned wakings_seen, uint64_t duration_ns) {
  struct timespec duration =
      hcen_timespec(hcen_least(duration_ns, LONGEST_SLEEP));
  syscall(SYS_futex, &wakings, FUTEX_WAIT_PRIVATE, wakings_seen, &duration,
          NULL, 0);
}

void hcen_thread_update(hcen_monitor *monitor) {
  hcen_thread *thread = &monitor->thread;
  if (atomic_load(&thread->runs) &&
      (atomic_load(&monitor->next_ns) < atomic_load(&thread->sleeps_until_ns) ||
       atomic_load(&monitor->need) > atomic_load(&thread->requested))) {
    hcen_wake_threads();
  }
}

/* Does what needs no safe point, for a program that comes to none. */
static void work_unattended(hcen_monitor *monitor) {
  hcen_snapshot_look(monitor);
  if (!hcen_can_flush_anywhere(monitor)) return;
  if (hcen_snapshot_is_counted(monitor) &&
      hcen_host_has(monitor,
                    HCEN_DESCRIBES_ANYWHERE | HCEN_DESCRIBES_IN_SNAPSHOT)) {
    hcen_snapshot_finish(monitor, 0);
  }
  uint64_t now = hcen_now(monitor->recorder);
  uint64_t due_ns = monitor->figures.next_ns;
  if (now >= due_ns &&
      (now - due_ns >= LATE_FOR_FIGURES ||
       hcen_pace_credit(&monitor->pace, HCEN_FOR_FIGURES) < 0) &&
      hcen_figures_are_due(monitor, false)) {
    uint64_t start = hcen_read_clock(CLOCK_THREAD_CPUTIME_ID);
    hcen_figures_record_process(monitor,
                                hcen_host_has(monitor, HCEN_MEASURES_ANYWHERE));
    hcen_notes_flush(monitor);
    uint64_t cost = hcen_read_clock(CLOCK_THREAD_CPUTIME_ID) - start;
    monitor->our_cpu_ns += cost;
    hcen_pace_spend(&monitor->pace, HCEN_FOR_FIGURES, (double)cost);
  }
  hcen_notes_flush(monitor);
}

/* Returns what to request. `*cpu` is the thread's time that is paid for. */
static int look_ahead(hcen_monitor *monitor, uint64_t *cpu) {
  hcen_lock(monitor->recorder);
  int need = HCEN_NO_NEED;
  if (!atomic_load(&monitor->is_visited) && !atomic_load(&monitor->has_ended)) {
    if (!monitor->host.cpu_clock) {
      hcen_monitor_charge(monitor,
                          hcen_read_clock(CLOCK_THREAD_CPUTIME_ID) - *cpu);
    }
    hcen_plan_earn(monitor);
    work_unattended(monitor);
    *cpu = hcen_read_clock(CLOCK_THREAD_CPUTIME_ID);
    hcen_plan_ahead(monitor);
    need = atomic_load(&monitor->need);
  } else {
    atomic_store(&monitor->next_ns, UINT64_MAX); /* The visit will set it. */
  }
  /* Until we know how long we sleep, any new plan must wake us. */
  atomic_store(&monitor->thread.sleeps_until_ns, UINT64_MAX);
  atomic_store(&monitor->thread.requested, need);
  hcen_unlock(monitor->recorder);
  return need;
}

/* The host charges for what it does in there. */
static void request_safe_point(hcen_monitor *monitor, int need, uint64_t *cpu) {
  uint64_t start = hcen_read_clock(CLOCK_THREAD_CPUTIME_ID);
  monitor->host.request(monitor->host.context, (hcen_need)need);
  *cpu += hcen_read_clock(CLOCK_THREAD_CPUTIME_ID) - start;
}

static void *run_monitor_thread(void *argument) {
  hcen_monitor *monitor = argument;
  hcen_thread *thread = &monitor->thread;
  uint64_t cpu = 0, patience = FIRST_PATIENCE;
  for (unsigned visits = 0;;) {
    unsigned wakings_seen = atomic_load(&wakings);
    if (atomic_load(&thread->must_end)) break;
    int requested = atomic_load(&thread->requested);
    int need = look_ahead(monitor, &cpu);
    unsigned visits_now = atomic_load(&thread->visits);
    patience = visits_now != visits || need > requested
                   ? FIRST_PATIENCE
                   : hcen_least(2 * patience, LAST_PATIENCE);
    visits = visits_now;
    if (need != HCEN_NO_NEED) request_safe_point(monitor, need, &cpu);
    uint64_t now = hcen_now(monitor->recorder);
    uint64_t until = atomic_load(&monitor->next_ns);
    if (need != HCEN_NO_NEED) until = hcen_least(until, now + patience);
    atomic_store(&thread->sleeps_until_ns, until);
    if (until > now) sleep_unless_woken(wakings_seen, until - now);
  }
  if (monitor->host.leave_thread) {
    monitor->host.leave_thread(monitor->host.context);
  }
  return NULL;
}

void hcen_thread_start(hcen_monitor *monitor) {
  hcen_thread *thread = &monitor->thread;
  if (!monitor->host.request || atomic_load(&thread->must_end)) return;
  /* A new thread inherits its mask, so no signal can slip in first. */
  sigset_t all, previous;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &previous);
  int code = pthread_create(&thread->id, NULL, run_monitor_thread, monitor);
  pthread_sigmask(SIG_SETMASK, &previous, NULL);
  atomic_store(&thread->runs, code == 0);
  if (code) {
    hcen_monitor_missed(monitor, "heap.timer",
                        "The timer's thread could not be started, so censuses "
                        "may be lacking: raise the limit on threads.");
  }
}

void hcen_thread_join(hcen_monitor *monitor) {
  hcen_thread *thread = &monitor->thread;
  atomic_store(&thread->must_end, true);
  if (!atomic_load(&thread->runs) ||
      pthread_equal(thread->id, pthread_self()) ||
      !atomic_exchange(&thread->runs, false)) {
    return;
  }
  hcen_wake_threads();
  pthread_join(thread->id, NULL);
}

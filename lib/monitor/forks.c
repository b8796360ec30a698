#include "lib/monitor/forks.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "lib/monitor/frames.h"
#include "lib/monitor/life.h"
#include "lib/monitor/signals.h"

/* The thread that is counting may itself be waiting for the one that forks or
 * exits, so neither waits for ever. */
enum { MILLISECONDS_FOR_LOCK = 5000 };

static pthread_mutex_t open_monitors_lock = PTHREAD_MUTEX_INITIALIZER;
static hcen_monitor *open_monitors;

static bool lock_in_time(hcen_monitor *monitor) {
  for (int i = 0; i < MILLISECONDS_FOR_LOCK; i++) {
    if (pthread_mutex_trylock(&monitor->recorder->lock) == 0) return true;
    struct timespec nap = hcen_timespec(HCEN_MILLISECOND);
    nanosleep(&nap, NULL);
  }
  return false;
}

static void before_fork(void) {
  pthread_mutex_lock(&open_monitors_lock);
  for (hcen_monitor *each = open_monitors; each; each = each->next_open) {
    each->is_held_for_fork = lock_in_time(each);
  }
}

static void after_fork_in_parent(void) {
  for (hcen_monitor *each = open_monitors; each; each = each->next_open) {
    if (each->is_held_for_fork) {
      hcen_unlock(each->recorder);
    } else {
      atomic_store(&each->has_missed_child, true);
    }
  }
  pthread_mutex_unlock(&open_monitors_lock);
}

/* Most children only exec, so nothing is opened until one calls the monitor. */
static void after_fork_in_child(void) {
  for (hcen_monitor *each = open_monitors; each; each = each->next_open) {
    hcen_recorder_leave_parent(each->recorder);
    each->thread = (hcen_thread){0};
    each->snapshot = (hcen_snapshot){0};
    if (!each->is_held_for_fork) {
      each->is_torn = true;
      atomic_store(&each->has_ended, true);
    } else if (!pthread_equal(each->visitor, pthread_self())) {
      atomic_store(&each->is_visited, false);
      atomic_store(&each->awaits_collected, false);
    }
    atomic_store(&each->has_forked, true);
  }
  pthread_mutex_unlock(&open_monitors_lock);
}

static void finish_at_exit(void) {
  if (pthread_mutex_trylock(&open_monitors_lock) != 0) return;
  for (hcen_monitor *each = open_monitors; each; each = each->next_open) {
    if (!atomic_load(&each->has_ended) && each->recorder->process == getpid() &&
        lock_in_time(each)) {
      hcen_finish_profile(each);
      hcen_unlock(each->recorder);
    }
  }
  pthread_mutex_unlock(&open_monitors_lock);
}

static void install_process_handlers(void) {
  pthread_atfork(before_fork, after_fork_in_parent, after_fork_in_child);
  (void)atexit(finish_at_exit);
}

void hcen_enlist_monitor(hcen_monitor *monitor) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, install_process_handlers);
  int signal_number = (int)monitor->options.signal;
  pthread_mutex_lock(&open_monitors_lock);
  monitor->next_open = open_monitors;
  open_monitors = monitor;
  atomic_store(&monitor->signals_seen, hcen_signal_count(signal_number));
  hcen_signal_take(signal_number);
  pthread_mutex_unlock(&open_monitors_lock);
}

void hcen_dismiss_monitor(hcen_monitor *monitor) {
  pthread_mutex_lock(&open_monitors_lock);
  hcen_monitor **link = &open_monitors;
  while (*link != monitor) link = &(*link)->next_open;
  *link = monitor->next_open;
  hcen_signal_give_back((int)monitor->options.signal);
  pthread_mutex_unlock(&open_monitors_lock);
}

bool hcen_lock_if_recording(hcen_monitor *monitor) {
  if (!monitor || atomic_load(&monitor->has_ended)) return false;
  hcen_lock(monitor->recorder);
  if (!monitor->recorder->writing &&
      atomic_exchange(&monitor->has_forked, false)) {
    int saved_errno = errno;
    hcen_frames_drop(monitor);
    hcen_start_in_child(monitor);
    errno = saved_errno;
  }
  if (!monitor->recorder->stopped) return true;
  atomic_store(&monitor->has_ended, true);
  hcen_unlock(monitor->recorder);
  return false;
}

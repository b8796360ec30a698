#include "adapters/scheme/guile/safe_points.h"

#include <errno.h>
#include <gc/gc.h>
#include <signal.h>

#include "adapters/scheme/guile/heap/census.h"
#include "adapters/scheme/guile/heap/compiler.h"
#include "adapters/scheme/guile/heap/sizes.h"
#include "adapters/scheme/guile/recording.h"
#include "adapters/scheme/guile/sampling/time.h"

/* ---- On Guile's threads ---- */

/* An async may run between a foreign call and the reading of its errno. */
typedef struct safe_point {
  hcen_guile_thread *thread;
  int error_number;
} safe_point;

static safe_point begin_safe_point(void) {
  int error_number = errno;
  hcen_guile_enter();
  return (safe_point){hcen_guile_join(), error_number};
}

static void end_safe_point(safe_point point, bool has_worked) {
  if (has_worked && point.thread)
    hcen_sampler_drop_ticks(point.thread->sampler);
  hcen_guile_leave();
  errno = point.error_number;
}

/* Timing a sample would cost as much as taking it, so the budget is charged a
 * fixed price: for one by time, mostly the waking of the timer's thread. What
 * the user asked for by name does not crowd the censuses out. */
static void charge_samples(hcen_guile_thread *thread) {
  enum { TIME_SAMPLE_NS = 15000, ALLOCATION_SAMPLE_NS = 3000 };
  const hcen_options *options = hcen_monitor_options(hcen_guile.monitor);
  if (!options->sample_ns && !thread->innermost_call && thread->wants_sample)
    hcen_monitor_charge(hcen_guile.monitor, TIME_SAMPLE_NS);
  if (!options->allocations)
    hcen_monitor_charge(hcen_guile.monitor,
                        thread->allocations.queued * ALLOCATION_SAMPLE_NS);
}

/* Returns whether the monitor may count: not while the compiler is at work, or
 * may be about to be. */
static bool take_samples(hcen_guile_thread *thread) {
  if (!thread) return false;
  bool is_compiling = hcen_guile.is_on && hcen_guile_is_compiling(thread);
  hcen_guile_use_monitor();
  charge_samples(thread);
  hcen_guile_sample_if_asked(thread, is_compiling);
  hcen_guile_record_allocations(thread, is_compiling);
  return !is_compiling && !hcen_guile.awaits_script;
}

/* A child of fork that only goes on to exec gets no profile: its first
 * interrupt starts the timer, and no more. */
static SCM on_tick(void) {
  safe_point point = begin_safe_point();
  bool is_due = false;
  if (point.thread && hcen_guile.is_on && !point.thread->is_timed) {
    hcen_guile_sample_whole_run(point.thread);
  } else if (take_samples(point.thread)) {
    is_due = hcen_monitor_due(hcen_guile.monitor, hcen_guile_used_bytes());
  }
  if (is_due) hcen_monitor_poll(hcen_guile.monitor);
  end_safe_point(point, is_due);
  return SCM_UNSPECIFIED;
}

static void *after_collection(void *hook, void *context, void *data) {
  (void)hook, (void)context, (void)data;
  safe_point point = begin_safe_point();
  bool is_news = take_samples(point.thread) && hcen_guile_has_collected();
  if (is_news) {
    hcen_collection collection = {.size = sizeof collection,
                                  .full = true,
                                  .cpu_ns = hcen_guile_collection_ns(),
                                  .used_bytes = hcen_guile_used_bytes()};
    hcen_monitor_collected(hcen_guile.monitor, &collection);
  }
  end_safe_point(point, is_news);
  return NULL;
}

bool hcen_guile_census_now(void) {
  safe_point point = begin_safe_point();
  take_samples(point.thread);
  bool was_recorded = hcen_monitor_census(hcen_guile.monitor);
  end_safe_point(point, true);
  return was_recorded;
}

void hcen_guile_tend(void *context) {
  (void)context;
  hcen_guile_find_threads();
  hcen_guile_rest_idle_threads();
}

static void forget_thread(hcen_guile_thread *thread) {
  hcen_guile_stop_sampling(thread);
  hcen_guile_forget_allocations(thread);
}

void hcen_guile_safe_points_start(void) {
  hcen_guile_threads_start(
      scm_c_make_gsubr("%tick", 0, 0, 0, (scm_t_subr)on_tick),
      hcen_guile_watch_allocations, forget_thread);
  if (hcen_guile.monitor)
    scm_c_hook_add(&scm_after_gc_c_hook, after_collection, NULL, 1);
}

/* ---- On the monitor's thread ---- */

static void *count_as_guest(struct GC_stack_base *base, void *unused) {
  (void)unused;
  sigset_t signals, before;
  sigemptyset(&signals);
  sigaddset(&signals, GC_get_suspend_signal());
  sigaddset(&signals, GC_get_thr_restart_signal());
  pthread_sigmask(SIG_UNBLOCK, &signals, &before);
  if (GC_register_my_thread(base) == GC_SUCCESS) {
    hcen_monitor_poll(hcen_guile.monitor);
    GC_unregister_my_thread();
  }
  pthread_sigmask(SIG_SETMASK, &before, NULL);
  return NULL;
}

/* A collection from here sends the program's threads a signal, which cuts some
 * system calls short. So it is only for a census that was asked for, and for a
 * program that is busy and cannot be interrupted. */
void hcen_guile_request(void *context, hcen_need need) {
  (void)context, (void)need;
  hcen_guile_interrupt_all();
  bool is_needed =
      hcen_monitor_is_asked(hcen_guile.monitor) ||
      (hcen_guile_allocates_out_of_reach() && !hcen_guile.awaits_script);
  if (!is_needed || !hcen_guile_try_lock()) return;
  hcen_monitor_due(hcen_guile.monitor, hcen_guile_used_bytes());
  GC_call_with_stack_base(count_as_guest, NULL);
  hcen_guile_unlock();
}

#include "adapters/scheme/guile/process.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "adapters/scheme/guile/heap/census.h"
#include "adapters/scheme/guile/heap/objects.h"
#include "adapters/scheme/guile/heap/sizes.h"
#include "adapters/scheme/guile/redirect.h"
#include "adapters/scheme/guile/safe_points.h"
#include "adapters/scheme/guile/sampling/survivors.h"
#include "adapters/scheme/guile/sampling/time.h"
#include "adapters/scheme/guile/threads/growth.h"
#include "adapters/scheme/guile/threads/starts.h"
#include "adapters/scheme/guile/threads/waits.h"

/* ---- Ending ---- */

static void *finish_in_guile(void *unused) {
  (void)unused;
  hcen_guile_enter();
  hcen_guile_thread *own = hcen_guile_this_thread();
  if (own) hcen_guile_record_allocations(own, false);
  hcen_guile.is_on = false;
  for (hcen_guile_thread *each = hcen_guile_threads(); each; each = each->next)
    hcen_guile_stop_sampling(each);
  hcen_sampler_flush(hcen_guile_first_sampler());
  hcen_monitor_stop(hcen_guile.monitor);
  hcen_guile_leave();
  return NULL;
}

static bool is_recording(void) {
  return hcen_guile.is_on && hcen_guile.process == getpid();
}

static void finish(void) {
  if (is_recording()) scm_with_guile(finish_in_guile, NULL);
}

static void finish_and_exit(int status) {
  finish();
  _exit(status);
}

/* `execlp` and its kin. A failure is rare, and mostly followed by an exit. */
static int after_failed_exec(bool was_recording) {
  int error_number = errno;
  if (was_recording)
    hcen_report_to_stderr(NULL, "the recording ended at an exec that failed");
  errno = error_number;
  return -1;
}

static bool finish_unless_missing(const char *program) {
  bool ends =
      is_recording() && (!strchr(program, '/') || !access(program, X_OK));
  if (ends) finish();
  return ends;
}

static int finish_and_execv(const char *program, char *const *words) {
  bool has_ended = finish_unless_missing(program);
  execv(program, words);
  return after_failed_exec(has_ended);
}

static int finish_and_execvp(const char *program, char *const *words) {
  bool has_ended = finish_unless_missing(program);
  execvp(program, words);
  return after_failed_exec(has_ended);
}

static int finish_and_execve(const char *program, char *const *words,
                             char *const *variables) {
  bool has_ended = finish_unless_missing(program);
  execve(program, words, variables);
  return after_failed_exec(has_ended);
}

static void finish_at_any_end(void) {
  (void)atexit(finish);
  hcen_guile_redirect_import(HCEN_IN_GUILE, "_exit",
                             (hcen_guile_code)finish_and_exit);
  hcen_guile_redirect_import(HCEN_IN_GUILE, "execv",
                             (hcen_guile_code)finish_and_execv);
  hcen_guile_redirect_import(HCEN_IN_GUILE, "execvp",
                             (hcen_guile_code)finish_and_execvp);
  hcen_guile_redirect_import(HCEN_IN_GUILE, "execve",
                             (hcen_guile_code)finish_and_execve);
}

/* ---- Starting ---- */

static void in_child_of_fork(void) {
  hcen_guile.process = 0;
  hcen_guile_threads_after_fork();
  hcen_guile_unlock();
}

void hcen_guile_open_recording(const char *runtime, const char *script) {
  hcen_host host = {.size = sizeof host,
                    .runtime = runtime,
                    .script = script,
                    .traits = HCEN_CAN_TRACE | HCEN_CAN_SAMPLE_TIME |
                              HCEN_CAN_SAMPLE_ALLOCATIONS |
                              HCEN_NEEDS_COLLECTION,
                    .count = hcen_guile_count,
                    .describe = hcen_guile_describe_object,
                    .collect = hcen_guile_collect,
                    .measure = hcen_guile_measure,
                    .request = hcen_guile_request,
                    .tend = hcen_guile_tend};
  hcen_guile.monitor = hcen_monitor_open(&host, NULL);
  hcen_guile.recorder = hcen_monitor_recorder(hcen_guile.monitor);
  hcen_guile.is_on = hcen_guile.monitor != NULL;
  /* After the monitor's handlers, since its lock is the inner one. */
  pthread_atfork(hcen_guile_lock, hcen_guile_unlock, in_child_of_fork);
}

void hcen_guile_begin_recording(void) {
  if (!hcen_guile.is_on) return;
  const hcen_options *options = hcen_monitor_options(hcen_guile_use_monitor());
  hcen_guile_guard_waits();
  hcen_guile_guard_stack_growth();
  if (options->holders || options->allocations || options->signal)
    hcen_guile_survivors_start();
  hcen_guile_sizes_start();
  hcen_guile_allocations_start();
  hcen_guile_watch_new_threads();
  hcen_guile_thread *thread = hcen_guile_join();
  if (thread) hcen_guile_sample_whole_run(thread);
  hcen_guile_find_threads();
  finish_at_any_end();
}

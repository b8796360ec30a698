#include "adapters/scheme/guile/threads/waits.h"

#include "adapters/scheme/guile/recording.h"
#include "adapters/scheme/guile/redirect.h"
#include "adapters/scheme/guile/threads/threads.h"

static void hold(void *interrupt) { hcen_guile_interrupt_hold(interrupt); }
static void release(void *interrupt) {
  hcen_guile_interrupt_release(interrupt);
}

/* Each thread of `call-with-new-thread` begins by locking a mutex, and so is
 * known before it runs any of the program. */
static void begin_wait(void) {
  hcen_guile_thread *thread = hcen_guile_this_thread();
  if (!thread) {
    hcen_guile_enter();
    thread = hcen_guile_join();
    hcen_guile_leave();
  }
  scm_dynwind_begin(SCM_F_DYNWIND_REWINDABLE);
  if (!thread) return;
  scm_dynwind_unwind_handler(release, &thread->interrupt,
                             SCM_F_WIND_EXPLICITLY);
  scm_dynwind_rewind_handler(hold, &thread->interrupt, SCM_F_WIND_EXPLICITLY);
}

static SCM end_wait(SCM result) {
  scm_dynwind_end();
  return result;
}

static SCM guarded_select(SCM reads, SCM writes, SCM errors, SCM seconds,
                          SCM microseconds) {
  begin_wait();
  return end_wait(scm_select(reads, writes, errors, seconds, microseconds));
}

static SCM guarded_sleep(SCM seconds) {
  begin_wait();
  return end_wait(scm_sleep(seconds));
}

static SCM guarded_usleep(SCM microseconds) {
  begin_wait();
  return end_wait(scm_usleep(microseconds));
}

static SCM guarded_lock(SCM mutex, SCM timeout) {
  begin_wait();
  return end_wait(scm_timed_lock_mutex(mutex, timeout));
}

static SCM guarded_lock_from_c(SCM mutex) {
  return guarded_lock(mutex, SCM_UNDEFINED);
}

static SCM guarded_wait(SCM condition, SCM mutex, SCM timeout) {
  begin_wait();
  return end_wait(scm_timed_wait_condition_variable(condition, mutex, timeout));
}

static const struct {
  const char *module, *name;
  int required, optional;
  scm_t_subr function;
} guards[] = {{"guile", "select", 3, 2, (scm_t_subr)guarded_select},
              {"guile", "sleep", 1, 0, (scm_t_subr)guarded_sleep},
              {"guile", "usleep", 1, 0, (scm_t_subr)guarded_usleep},
              {"ice-9 threads", "lock-mutex", 1, 1, (scm_t_subr)guarded_lock},
              {"ice-9 threads", "wait-condition-variable", 2, 1,
               (scm_t_subr)guarded_wait}};

enum { GUARD_COUNT = sizeof guards / sizeof *guards };

static SCM primitives[GUARD_COUNT];

void hcen_guile_waits_start(void) {
  for (size_t i = 0; i < GUARD_COUNT; i++)
    primitives[i] = scm_c_public_ref(guards[i].module, guards[i].name);
}

void hcen_guile_guard_waits(void) {
  static bool are_guarded;
  if (are_guarded) return;
  are_guarded = true;
  for (size_t i = 0; i < GUARD_COUNT; i++)
    hcen_guile_redirect_primitive(primitives[i], guards[i].required,
                                  guards[i].optional, guards[i].function);
  /* `force` locks its promise in this way. */
  hcen_guile_redirect_import(HCEN_IN_GUILE, "scm_lock_mutex",
                             (hcen_guile_code)guarded_lock_from_c);
}

#include "adapters/ghc/attach/trigger.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>

#include "adapters/ghc/attach/gate.h"

/* A gate that would not close has stalled the other threads for nothing. */
static const uint64_t REST_AFTER_STALL_NS = 100000000;

/* A program that has collected this recently will soon do so again. */
static const uint64_t BUSY_NS = 5000000;

static struct {
  hcen_monitor *_Atomic monitor; /* NULL unless we may collect. */
  pthread_mutex_t collecting;
  atomic_bool wants_minor, wants_major; /* Of the program's own threads. */
  atomic_bool signalled;
  _Atomic uint64_t resting_until, busy_until;
  struct sigaction runtime_action;
} triggers = {.collecting = PTHREAD_MUTEX_INITIALIZER};

static _Thread_local bool collecting_here;

/* A shared runtime can only be told that its oldest generation is full. */
static void leave_to_program(bool major) {
  if (major) triggers.wants_major = true;
  if (major && !hcen_ghc_is_wrapped()) {
    __atomic_store_n(&oldest_gen->max_blocks, 0, __ATOMIC_RELAXED);
  }
  if (hcen_ghc_is_wrapped() && !rtsSupportsBoundThreads()) {
    triggers.wants_minor = true;
    interruptAllCapabilities();
  }
}

/* The monitor's thread may plan its answer only once the program sleeps again.
 */
static void answer_signal(hcen_monitor *monitor) {
  int saved_errno = errno;
  hcen_lock(hcen_monitor_recorder(monitor));
  hcen_monitor_poll(monitor);
  hcen_need need = hcen_monitor_need(monitor);
  hcen_unlock(hcen_monitor_recorder(monitor));
  if (need != HCEN_NEED_FIGURES) leave_to_program(need == HCEN_NEED_COLLECTION);
  errno = saved_errno;
}

bool hcen_ghc_make_collection_due(void) {
  if (triggers.signalled && atomic_exchange(&triggers.signalled, false)) {
    answer_signal(triggers.monitor);
  }
  if (!triggers.wants_minor) return false;
  if (!triggers.monitor) {
    triggers.wants_minor = false;
    return false;
  }
  g0->n_new_large_words = ~(memcount)0 / 2;
  return true;
}

bool hcen_ghc_wants_major(void) { return atomic_load(&triggers.wants_major); }

void hcen_ghc_collect_now(bool major) {
  if (major) {
    performMajorGC();
  } else {
    performGC();
  }
}

/* Waits, without stopping anyone, until each capability has been free. */
static void visit_capabilities(void) {
  for (unsigned i = 0; i < enabled_capabilities; i++) {
    rts_setInCallCapability((int)i, 0);
    rts_unlock(rts_lock());
  }
}

/* gate.h has the reason. A runtime that is not wrapped has no gate, so there we
 * take the risk only for a user's signal. */
static bool may_stop_all_threads(void) {
  uint64_t now = getMonotonicNSec();
  if (now < triggers.resting_until && !triggers.signalled) return false;
  if (now < triggers.busy_until) return false;
  if (!hcen_ghc_is_wrapped()) {
    if (enabled_capabilities == 1) return true;
    if (triggers.signalled) visit_capabilities();
    return triggers.signalled;
  }
  if (hcen_ghc_close_gate()) return true;
  triggers.resting_until = getMonotonicNSec() + REST_AFTER_STALL_NS;
  triggers.signalled = false;
  return false;
}

void hcen_ghc_request_collection(bool major) {
  pthread_mutex_lock(&triggers.collecting);
  if (triggers.monitor) {
    if (rtsSupportsBoundThreads() && may_stop_all_threads()) {
      collecting_here = true;
      hcen_ghc_collect_now(major);
      collecting_here = false;
      hcen_ghc_open_gate();
      hs_thread_done();
    } else {
      leave_to_program(major);
    }
  }
  pthread_mutex_unlock(&triggers.collecting);
}

/* Any collection puts off the runtime's own major one of an idle program, which
 * finds deadlocks and runs finalizers. Our minor ones must leave room for it.
 */
static void rest_if_idle(const GCDetails *collection) {
  if (collection->allocated_bytes >= BLOCK_SIZE || !RtsFlags.GcFlags.doIdleGC) {
    return;
  }
  uint64_t delay = (uint64_t)TimeToNS(RtsFlags.GcFlags.idleGCDelayTime);
  triggers.resting_until = getMonotonicNSec() + 2 * delay;
}

bool hcen_ghc_note_collection(const GCDetails *collection) {
  bool major = collection->gen == oldest_gen->no;
  bool forced = atomic_exchange(&triggers.wants_minor, false);
  if (major) forced |= atomic_exchange(&triggers.wants_major, false);
  if (major) triggers.resting_until = 0;
  if (!collecting_here) triggers.busy_until = getMonotonicNSec() + BUSY_NS;
  if (collecting_here && !major) rest_if_idle(collection);
  /* A wrapped runtime with no threads answers before it next runs one. */
  if (rtsSupportsBoundThreads() ? major || collecting_here
                                : !hcen_ghc_is_wrapped()) {
    triggers.signalled = false;
  }
  if (collecting_here) hcen_ghc_open_gate();
  return forced || collecting_here;
}

/* Only the runtime's own handler wakes a non-threaded scheduler. That exits
 * when its short queue is full, so it hears of one signal at a time. */
static void on_signal(int number, siginfo_t *details, void *context) {
  hcen_monitor *monitor = triggers.monitor;
  if (!monitor || atomic_exchange(&triggers.signalled, true) ||
      rtsSupportsBoundThreads()) {
    return;
  }
  int saved_errno = errno;
  triggers.runtime_action.sa_sigaction(number, details, context);
  errno = saved_errno;
}

static void after_fork_in_child(void) {
  triggers.collecting = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
  hcen_ghc_reset_gate();
}

void hcen_ghc_prepare_triggers(int signal) {
  pthread_atfork(NULL, NULL, after_fork_in_child);
  if (!signal || (!rtsSupportsBoundThreads() &&
                  stg_sig_install(signal, STG_SIG_HAN, NULL) == STG_SIG_ERR)) {
    return;
  }
  struct sigaction action = {.sa_sigaction = on_signal,
                             .sa_flags = SA_SIGINFO | SA_RESTART};
  sigemptyset(&action.sa_mask);
  sigaction(signal, &action, &triggers.runtime_action);
}

void hcen_ghc_start_triggers(hcen_monitor *monitor) {
  triggers.monitor = monitor;
}

void hcen_ghc_stop_triggers(void) {
  pthread_mutex_lock(&triggers.collecting);
  triggers.monitor = NULL;
  pthread_mutex_unlock(&triggers.collecting);
}

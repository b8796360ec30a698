#include "adapters/ghc/attach/trigger.h"

#include <errno.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <time.h>

#include "adapters/ghc/attach/thread.h"
#include "adapters/ghc/runtime.h"

enum { MOST_ATTEMPTS = 1000 };

/* A caller collects for itself; if the timer did too, there would be two. */
enum { SERVED_BY_TIMER = HCEN_GHC_BY_TIMER | HCEN_GHC_BY_SIGNAL };

static const uint64_t SECOND = 1000000000;

static struct {
  atomic_bool running;
  atomic_uint causes;
  hcen_ghc_due_fn is_due;
  pthread_t timer;
  sem_t wake;
  struct sigaction runtime_action;
} triggers;

static _Thread_local bool on_timer_thread;

/* Only the program's own thread may enter a non-threaded runtime. Any other can
 * ask a static one as GHC's own profiler does. Of a shared one it can only make
 * the next collection a major one. */
static void nudge_scheduler(void) {
  if (hcen_ghc_is_static()) {
    __atomic_store_n(&performHeapProfile, true, __ATOMIC_RELAXED);
    interruptAllCapabilities();
  } else {
    __atomic_store_n(&oldest_gen->max_blocks, 0, __ATOMIC_RELAXED);
  }
}

/* The runtime drops a call that meets another thread's collection, and every
 * call once it is shutting down. */
static void collect_until_served(unsigned causes) {
  for (int attempt = 0; attempt < MOST_ATTEMPTS; attempt++) {
    if (!(triggers.causes & causes) || !triggers.running) return;
    /* GHC's own profile gets a sample too, so that the two stay in step. */
    if (hcen_ghc_profiles_itself() && hcen_ghc_is_static()) {
      __atomic_store_n(&performHeapProfile, true, __ATOMIC_RELAXED);
    }
    performMajorGC();
  }
}

void hcen_ghc_collect_now(void) {
  triggers.causes |= HCEN_GHC_BY_CALL;
  collect_until_served(HCEN_GHC_BY_CALL);
}

unsigned hcen_ghc_take_causes(void) {
  unsigned causes = atomic_exchange(&triggers.causes, 0);
  if (rtsSupportsBoundThreads()) {
    /* A collection runs on the thread that asked for it, so this tells the
     * timer's own from one that was under way when the timer fired. */
    causes &= ~(unsigned)HCEN_GHC_BY_TIMER;
    if (on_timer_thread) causes |= HCEN_GHC_BY_TIMER;
  } else if (hcen_ghc_is_static() && !hcen_ghc_profiles_itself()) {
    /* A nudge that came during this collection must not cause another. */
    __atomic_store_n(&performHeapProfile, false, __ATOMIC_RELAXED);
  }
  return causes;
}

static void sleep_or_wake(uint64_t nanoseconds) {
  struct timespec until;
  clock_gettime(CLOCK_REALTIME, &until);
  uint64_t fraction = (uint64_t)until.tv_nsec + nanoseconds % SECOND;
  until.tv_sec += (time_t)(nanoseconds / SECOND + fraction / SECOND);
  until.tv_nsec = (long)(fraction % SECOND);
  sem_timedwait(&triggers.wake, &until);
}

static void *run_timer(void *unused) {
  (void)unused;
  on_timer_thread = true;
  while (triggers.running) {
    uint64_t wait_ns;
    if (triggers.is_due(&wait_ns)) triggers.causes |= HCEN_GHC_BY_TIMER;
    if (rtsSupportsBoundThreads()) {
      collect_until_served(SERVED_BY_TIMER);
    } else if (triggers.causes & SERVED_BY_TIMER) {
      nudge_scheduler();
    }
    sleep_or_wake(wait_ns);
  }
  if (rtsSupportsBoundThreads()) hs_thread_done();
  return NULL;
}

static void on_signal(int number, siginfo_t *details, void *context) {
  if (!triggers.running) return;
  int saved_errno = errno;
  unsigned before = atomic_fetch_or(&triggers.causes, HCEN_GHC_BY_SIGNAL);
  if (rtsSupportsBoundThreads()) {
    sem_post(&triggers.wake);
  } else if (!(before & HCEN_GHC_BY_SIGNAL)) {
    /* Only the runtime's own handler wakes a sleeping scheduler. It exits when
     * its short queue is full, so it hears of one request at a time. */
    nudge_scheduler();
    triggers.runtime_action.sa_sigaction(number, details, context);
  }
  errno = saved_errno;
}

static int listen_for(int signal) {
  if (!rtsSupportsBoundThreads() &&
      stg_sig_install(signal, STG_SIG_HAN, NULL) == STG_SIG_ERR) {
    return EINVAL;
  }
  struct sigaction action = {.sa_sigaction = on_signal,
                             .sa_flags = SA_SIGINFO | SA_RESTART};
  sigemptyset(&action.sa_mask);
  return sigaction(signal, &action, &triggers.runtime_action) ? errno : 0;
}

int hcen_ghc_start_triggers(hcen_ghc_due_fn is_due, int signal) {
  triggers.is_due = is_due;
  if (sem_init(&triggers.wake, 0, 0) != 0) return errno;
  int failure = signal ? listen_for(signal) : 0;
  if (failure) return failure;
  triggers.running = true;
  failure = hcen_ghc_start_thread(&triggers.timer, run_timer, NULL);
  if (failure) triggers.running = false;
  return failure;
}

void hcen_ghc_stop_triggers(void) {
  if (!atomic_exchange(&triggers.running, false)) return;
  sem_post(&triggers.wake);
  pthread_join(triggers.timer, NULL);
}

void hcen_ghc_abandon_triggers(void) { triggers.running = false; }

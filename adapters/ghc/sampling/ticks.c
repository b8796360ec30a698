#include "adapters/ghc/sampling/ticks.h"

#include <errno.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <sys/syscall.h>
#include <time.h>
#include <ucontext.h>
#include <unistd.h>

#include "adapters/ghc/sampling/runner.h"
#include "adapters/ghc/sampling/stack.h"

/* Pages that are never written cost nothing. Only a loop that does not allocate
 * leaves more than one sample waiting. */
enum { BUFFER_BYTES = 1 << 20, MOST_SPINS = 100000 };

static const uint64_t SECOND = 1000000000;

static struct {
  atomic_bool running;
  hcen_monitor *monitor;
  uint64_t period_ns;
  size_t depth;
  pthread_key_t timer_key;
  struct sigaction earlier_action;
  atomic_flag busy; /* Guards the buffer that is being filled. */
  char *filling, *spare;
  atomic_size_t used;
  _Atomic uint64_t lost, in_foreign_calls;
} ticks = {.busy = ATOMIC_FLAG_INIT};

static _Thread_local struct {
  bool tried;
  timer_t timer;
} this_thread;

static void read_haskell(hcen_ghc_stack *stack, hcen_ghc_label_text *label,
                         const ucontext_t *interrupted) {
#if defined(__x86_64__)
  const hcen_ghc_runner *runner = &hcen_ghc_this_runner;
  const greg_t *saved = interrupted->uc_mcontext.gregs;
  hcen_ghc_context context = {.thread = runner->registers->rCurrentTSO,
                              .sp = (StgWord)saved[REG_RBP],
                              .c_top = (const StgWord *)saved[REG_RSP],
                              .c_haskell = runner->c_haskell};
  if (context.c_top > context.c_haskell) return; /* On its way in or out. */
  hcen_ghc_push(stack, (uint64_t)saved[REG_RIP] | HCEN_GHC_IS_RUNNING);
  if (hcen_ghc_is_in_c(&context))
    hcen_ghc_push(stack, HCEN_GHC_IN_FOREIGN_CALL);
  hcen_ghc_read_running(stack, &context);
  *label = hcen_ghc_label_of(context.thread);
#else
  (void)stack, (void)label, (void)interrupted;
#endif
}

static bool add_tick(uint64_t weight, const ucontext_t *interrupted) {
  const hcen_ghc_runner *runner = &hcen_ghc_this_runner;
  size_t room = BUFFER_BYTES - ticks.used;
  if (room < sizeof(hcen_ghc_tick) + ticks.depth * sizeof(uint64_t))
    return false;
  hcen_ghc_tick *tick = (hcen_ghc_tick *)(ticks.filling + ticks.used);
  *tick = (hcen_ghc_tick){.weight = weight};
  hcen_ghc_stack stack = {tick->addresses, 0, ticks.depth};
  if (runner->registers) read_haskell(&stack, &tick->label, interrupted);
  if (stack.count == 0) {
    hcen_ghc_push(&stack,
                  runner->aside ? runner->aside : HCEN_GHC_IN_SCHEDULER);
  }
  tick->count = stack.count;
  ticks.used += sizeof *tick + stack.count * sizeof(uint64_t);
  return true;
}

/* The thread that has the buffer may be the one that was interrupted. */
static bool try_to_take_buffer(void) {
  for (int spins = 0; spins < MOST_SPINS; spins++) {
    if (!atomic_flag_test_and_set(&ticks.busy)) return true;
  }
  return false;
}

static void pass_on(int number, siginfo_t *details, void *interrupted) {
  const struct sigaction *action = &ticks.earlier_action;
  if (action->sa_handler == SIG_DFL || action->sa_handler == SIG_IGN) return;
  if (action->sa_flags & SA_SIGINFO) {
    action->sa_sigaction(number, details, interrupted);
  } else {
    action->sa_handler(number);
  }
}

static void on_signal(int number, siginfo_t *details, void *interrupted) {
  if (details->si_code != SI_TIMER || details->si_value.sival_ptr != &ticks) {
    pass_on(number, details, interrupted);
    return;
  }
  if (!ticks.running) return;
  hcen_ghc_runner *runner = &hcen_ghc_this_runner;
  /* As in every runtime, the time that recording takes is left out. */
  if (runner->aside == HCEN_GHC_IN_CENSUS) return;
  uint64_t weight = 1 + (uint64_t)details->si_overrun;
  if (runner->in_foreign_call && !runner->aside) {
    runner->foreign_ticks += weight;
    ticks.in_foreign_calls += weight;
  } else if (try_to_take_buffer()) {
    if (!add_tick(weight, interrupted)) ticks.lost += weight;
    atomic_flag_clear(&ticks.busy);
  } else {
    ticks.lost += weight;
  }
}

uint64_t hcen_ghc_take_foreign_ticks(void) {
  if (!hcen_ghc_this_runner.foreign_ticks || !ticks.running) return 0;
  uint64_t taken = atomic_exchange(&hcen_ghc_this_runner.foreign_ticks, 0);
  ticks.in_foreign_calls -= taken;
  return taken;
}

bool hcen_ghc_has_ticks(void) { return ticks.used || ticks.lost; }

void hcen_ghc_take_ticks(void (*take)(const hcen_ghc_tick *)) {
  while (atomic_flag_test_and_set(&ticks.busy)) sched_yield();
  char *full = ticks.filling;
  size_t used = atomic_exchange(&ticks.used, 0);
  ticks.filling = ticks.spare;
  ticks.spare = full;
  atomic_flag_clear(&ticks.busy);
  for (size_t at = 0; at < used;) {
    const hcen_ghc_tick *tick = (const hcen_ghc_tick *)(full + at);
    take(tick);
    at += sizeof *tick + tick->count * sizeof(uint64_t);
  }
  hcen_ghc_tick *lost = (hcen_ghc_tick *)full;
  *lost =
      (hcen_ghc_tick){.weight = atomic_exchange(&ticks.lost, 0), .count = 1};
  lost->addresses[0] = HCEN_GHC_IN_LOST_SAMPLE;
  if (lost->weight) take(lost);
}

static void delete_timer(void *timer) { timer_delete(*(timer_t *)timer); }

void hcen_ghc_tick_this_thread(void) {
  if (this_thread.tried || !ticks.running) return;
  this_thread.tried = true;
  int saved_errno = errno;
  struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID,
                           .sigev_signo = SIGURG,
                           .sigev_value.sival_ptr = &ticks};
  event._sigev_un._tid = (pid_t)syscall(SYS_gettid);
  if (timer_create(CLOCK_THREAD_CPUTIME_ID, &event, &this_thread.timer) == 0) {
    struct timespec period = {(time_t)(ticks.period_ns / SECOND),
                              (long)(ticks.period_ns % SECOND)};
    pthread_setspecific(ticks.timer_key, &this_thread.timer);
    timer_settime(this_thread.timer, 0, &(struct itimerspec){period, period},
                  NULL);
  } else {
    hcen_monitor_missed(ticks.monitor, "stacks.timer",
                        "A thread could not get a timer, and was not sampled. "
                        "Raise the limit of pending signals: ulimit -i.");
  }
  errno = saved_errno;
}

/* The child has no timer, and the samples that wait are its parent's. */
static void after_fork_in_child(void) {
  this_thread.tried = false;
  pthread_setspecific(ticks.timer_key, NULL);
  hcen_ghc_this_runner.foreign_ticks = 0;
  ticks.used = ticks.lost = ticks.in_foreign_calls = 0;
  atomic_flag_clear(&ticks.busy);
}

bool hcen_ghc_start_ticks(hcen_monitor *monitor, uint64_t period_ns,
                          size_t depth) {
  size_t most_depth = BUFFER_BYTES / 4 / sizeof(uint64_t);
  ticks.monitor = monitor;
  ticks.period_ns = period_ns;
  ticks.depth = depth < most_depth ? depth : most_depth;
  hcen_allocator allocator = hcen_monitor_allocator(monitor);
  ticks.filling =
      allocator.resize(allocator.context, NULL, 0, (size_t)2 * BUFFER_BYTES);
  if (!ticks.filling || pthread_key_create(&ticks.timer_key, delete_timer) ||
      pthread_atfork(NULL, NULL, after_fork_in_child)) {
    return false;
  }
  ticks.spare = ticks.filling + BUFFER_BYTES;
  struct sigaction action = {.sa_sigaction = on_signal,
                             .sa_flags = SA_SIGINFO | SA_RESTART};
  sigfillset(&action.sa_mask);
  sigaction(SIGURG, &action, &ticks.earlier_action);
  ticks.running = true;
  return true;
}

uint64_t hcen_ghc_stop_ticks(void) {
  ticks.running = false;
  return atomic_exchange(&ticks.in_foreign_calls, 0);
}

#include "lib/monitor/signals.h"

#include <signal.h>
#include <stdatomic.h>

#include "lib/monitor/thread.h"

enum { CLASSIC_SIGNALS = 32 };

static struct taken_signal {
  atomic_uint count;
  unsigned takers;
  bool is_installed;
  struct sigaction previous;
} taken_signals[CLASSIC_SIGNALS];

static bool can_take(int number) {
  return number > 0 && number < CLASSIC_SIGNALS;
}

static void count_signal(int number, siginfo_t *info, void *context) {
  struct taken_signal *taken = &taken_signals[number];
  atomic_fetch_add(&taken->count, 1);
  hcen_wake_threads();
  const struct sigaction *previous = &taken->previous;
  if (previous->sa_handler == SIG_DFL || previous->sa_handler == SIG_IGN)
    return;
  if (previous->sa_flags & SA_SIGINFO) {
    previous->sa_sigaction(number, info, context);
  } else {
    previous->sa_handler(number);
  }
}

void hcen_signal_take(int number) {
  if (!can_take(number)) return;
  struct taken_signal *taken = &taken_signals[number];
  taken->takers++;
  if (taken->is_installed) return;
  sigaction(number, NULL, &taken->previous);
  struct sigaction action = {.sa_sigaction = count_signal,
                             .sa_mask = taken->previous.sa_mask,
                             .sa_flags = SA_SIGINFO | SA_RESTART | SA_ONSTACK};
  taken->is_installed = sigaction(number, &action, NULL) == 0;
}

void hcen_signal_give_back(int number) {
  if (!can_take(number) || --taken_signals[number].takers > 0) return;
  struct taken_signal *taken = &taken_signals[number];
  /* A handler that the program has put over ours stays, and may call ours. */
  struct sigaction current;
  if (sigaction(number, NULL, &current) == 0 &&
      current.sa_sigaction == count_signal) {
    taken->is_installed = sigaction(number, &taken->previous, NULL) != 0;
  }
}

unsigned hcen_signal_count(int number) {
  return can_take(number) ? atomic_load(&taken_signals[number].count) : 0;
}

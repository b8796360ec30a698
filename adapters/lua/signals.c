#include "adapters/lua/signals.h"

#include <signal.h>
#include <stdbool.h>
#include <sys/syscall.h>
#include <unistd.h>

struct hcen_lua_listener {
  _Atomic long thread; /* Zero if the place is free. */
  const hcen_lua_safe_points *_Atomic points;
};

enum { MOST_LISTENERS = 256 };

/* A handler has no context, so this is shared by every Lua state. */
static hcen_lua_listener listeners[MOST_LISTENERS];

static void interrupt_listeners(int signal_number) {
  (void)signal_number;
  long thread = syscall(SYS_gettid);
  for (int i = 0; i < MOST_LISTENERS; i++) {
    if (listeners[i].thread != thread) continue;
    const hcen_lua_safe_points *points = listeners[i].points;
    if (points) hcen_lua_interrupt_if_due(points);
  }
}

static bool install_handler(void) {
  struct sigaction action;
  if (sigaction(SIGURG, NULL, &action) != 0) return false;
  if (action.sa_handler == interrupt_listeners) return true;
  if (action.sa_handler != SIG_DFL && action.sa_handler != SIG_IGN)
    return false;
  action = (struct sigaction){.sa_handler = interrupt_listeners,
                              .sa_flags = SA_RESTART};
  sigemptyset(&action.sa_mask);
  return sigaction(SIGURG, &action, NULL) == 0;
}

hcen_lua_listener *hcen_lua_listen(const hcen_lua_safe_points *points,
                                   const char **refusal) {
  *refusal = "the program has its own handler for SIGURG";
  if (!install_handler()) return NULL;
  long thread = syscall(SYS_gettid);
  for (int i = 0; i < MOST_LISTENERS; i++) {
    long nobody = 0;
    if (atomic_compare_exchange_strong(&listeners[i].thread, &nobody, thread)) {
      listeners[i].points = points;
      return &listeners[i];
    }
  }
  *refusal = "too many Lua states are being sampled";
  return NULL;
}

void hcen_lua_signal(const hcen_lua_listener *listener) {
  /* Unlike pthread_kill, this is harmless if the thread has gone. */
  syscall(SYS_tgkill, (long)getpid(), listener->thread, (long)SIGURG);
}

void hcen_lua_stop_listening(hcen_lua_listener *listener) {
  if (!listener) return;
  listener->points = NULL;
  listener->thread = 0;
}

#include "adapters/ghc/attach/gate.h"

#include <errno.h>
#include <stdatomic.h>
#include <time.h>

#include "adapters/ghc/runtime.h"

enum { LANES = 64, CACHE_LINE = 64, NAP_NS = 50000, MOST_NAPS = 20 };

/* Threads are counted in several places, so that they seldom share one. */
static struct lane { _Alignas(CACHE_LINE) atomic_int inside; } lanes[LANES];

static atomic_uint lanes_given;
static atomic_bool closed;
static _Thread_local struct lane *my_lane;

static void nap(void) {
  int saved_errno = errno;
  nanosleep(&(struct timespec){.tv_nsec = NAP_NS}, NULL);
  errno = saved_errno;
}

bool hcen_ghc_pass_gate(void) {
  if (!my_lane) my_lane = &lanes[lanes_given++ % LANES];
  my_lane->inside++;
  if (!closed) return true;
  my_lane->inside--;
  return false;
}

void hcen_ghc_wait_at_gate(void) {
  while (!hcen_ghc_pass_gate()) nap();
}

void hcen_ghc_leave_gate(void) { my_lane->inside--; }

static bool is_empty(void) {
  for (size_t i = 0; i < LANES; i++) {
    if (lanes[i].inside) return false;
  }
  return true;
}

bool hcen_ghc_close_gate(void) {
  closed = true;
  for (int naps = 0; !is_empty(); naps++) {
    if (naps == MOST_NAPS) {
      closed = false;
      return false;
    }
    interruptAllCapabilities();
    nap();
  }
  return true;
}

void hcen_ghc_open_gate(void) { closed = false; }

void hcen_ghc_reset_gate(void) {
  for (size_t i = 0; i < LANES; i++) lanes[i].inside = 0;
  closed = false;
}

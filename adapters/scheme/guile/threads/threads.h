/* The Guile threads that the adapter knows. Unless said otherwise, call these
 * between hcen_guile_enter and hcen_guile_leave. */
#ifndef HCEN_GUILE_THREADS_H
#define HCEN_GUILE_THREADS_H

#include <stdatomic.h>

#include "adapters/scheme/guile/sampling/allocations.h"
#include "adapters/scheme/guile/threads/interrupt.h"

typedef struct hcen_guile_thread {
  struct hcen_guile_thread *next;
  hcen_guile_interrupt interrupt;
  bool is_first;
  uintptr_t started_at; /* In the code of the thread that made it, or zero. */
  uint64_t link;        /* Its root in chains, once it has one. */

  hcen_sampler *sampler;
  hcen_span *whole_run;
  struct hcen_guile_sampled_call *innermost_call;
  atomic_bool wants_sample;
  bool is_timed; /* Its whole run is sampled in this process, if it can be. */
  bool has_run;  /* Since the last look for idle threads. */

  hcen_guile_allocations allocations;

  /* The last frame in which it was seen to compile a file. */
  struct {
    size_t height;
    uintptr_t return_address;
  } compiling;
} hcen_guile_thread;

typedef void (*hcen_guile_thread_fn)(hcen_guile_thread *);

/* `tick` is the primitive that an interrupt runs. `greet` is given each thread
 * as it joins, and `forget` each that has ended, before it is freed. */
void hcen_guile_threads_start(SCM tick, hcen_guile_thread_fn greet,
                              hcen_guile_thread_fn forget);

/* Every allocation reads it, so it has a fixed place. */
extern _Thread_local hcen_guile_thread *hcen_guile_joined_thread
    __attribute__((tls_model("initial-exec")));

/* The calling thread, if it has called hcen_guile_join. Safe anywhere. */
static inline hcen_guile_thread *hcen_guile_this_thread(void) {
  return hcen_guile_joined_thread;
}

/* Makes the calling thread known. NULL if memory has run out. */
hcen_guile_thread *hcen_guile_join(void);

/* Forgets threads that have ended, and adds any that are not yet known,
 * such as those that C code has made. */
void hcen_guile_find_threads(void);

/* The others follow by `next`. Some may have ended. */
hcen_guile_thread *hcen_guile_threads(void);

/* Safe on any thread. */
void hcen_guile_interrupt_all(void);

/* In a child of fork, where only the calling thread is left. */
void hcen_guile_threads_after_fork(void);

#endif

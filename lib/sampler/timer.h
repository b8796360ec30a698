/* The thread that asks for samples. It sleeps on a condition variable, so no
 * signal interrupts the host and the kernel's tick does not limit the rate. One
 * such ticker serves the timers of all the threads that are sampled. */
#ifndef HCEN_SAMPLER_TIMER_H
#define HCEN_SAMPLER_TIMER_H

#include <pthread.h>
#include <stdatomic.h>
#include <sys/types.h>
#include <time.h>

#include "heapcensus/sampler.h"

typedef struct hcen_ticker {
  void (*request)(void *context);
  /* The process that has the thread, or zero. The next four go with it. */
  pid_t owner;
  pthread_t thread;
  pthread_mutex_t lock;
  pthread_cond_t changed;
  struct hcen_timer *timers; /* Hosts write it, under lock. */

  /* Over all its timers. The thread does not use them. */
  uint64_t elapsed_ns;
  uint64_t samples;
} hcen_ticker;

typedef struct hcen_timer {
  hcen_ticker *ticker;
  void *context;
  clockid_t clock;
  pid_t owner; /* The process in which the ticker has it, or zero. */

  /* Under the ticker's lock. */
  struct hcen_timer *next;
  uint64_t period_ns;                  /* Zero when stopped. */
  uint64_t last_tick_ns, last_seen_ns; /* On `clock`. */

  /* Samples take no lock of ours, which a fork could have left held. */
  atomic_uint waiting_ticks;
  _Atomic uint64_t quiet_until_ns;

  /* The ticker's thread does not use the rest. */
  uint64_t sample_start_ns;
  uint64_t mean_cost_ns;
  uint64_t last_reading_ns; /* Of `clock`. */
} hcen_timer;

/* Starts the timer, or changes its period. Returns zero or an errno value. */
int hcen_timer_run(hcen_timer *timer, uint64_t period_ns, bool wall_clock);

/* Changes the period of a timer that runs; zero stops it. */
void hcen_timer_set_period(hcen_timer *timer, uint64_t period_ns);

/* Holds back ticks during a sample. Returns how many samples it stands for. */
uint64_t hcen_timer_pause(hcen_timer *timer);
void hcen_timer_resume(hcen_timer *timer);

void hcen_timer_drop_ticks(hcen_timer *timer);

/* Adds to the ticker's `elapsed_ns` the time that the timer has run since. */
void hcen_timer_read(hcen_timer *timer);

#endif

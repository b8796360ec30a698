/* The thread that asks for samples. It sleeps on a condition variable, so no
 * signal interrupts the host and the kernel's tick does not limit the rate. */
#ifndef HCEN_SAMPLER_TIMER_H
#define HCEN_SAMPLER_TIMER_H

#include <pthread.h>
#include <stdatomic.h>
#include <sys/types.h>
#include <time.h>

#include "heapcensus/sampler.h"

typedef struct hcen_timer {
  const hcen_sampler_config *config;
  clockid_t clock;
  uint64_t start_ns; /* On `clock`. */

  /* The process that has the thread, or zero. The next four go with it. */
  pid_t owner;
  pthread_t thread;
  pthread_mutex_t lock;
  pthread_cond_t changed;
  uint64_t period_ns; /* Zero when stopped. The host writes it, under lock. */

  /* Samples take no lock, which a fork could have left held. */
  atomic_uint waiting_ticks;
  _Atomic uint64_t quiet_until_ns;

  /* The host's thread alone uses the rest. */
  uint64_t sample_start_ns;
  uint64_t mean_cost_ns;
  uint64_t last_reading_ns; /* Of `clock`. */
  uint64_t elapsed_ns;
  uint64_t samples;
} hcen_timer;

/* Starts the timer, or changes its period. Returns zero or an errno value. */
int hcen_timer_run(hcen_timer *timer, uint64_t period_ns, bool wall_clock);

/* Changes the period of a timer that runs; zero stops it. */
void hcen_timer_set_period(hcen_timer *timer, uint64_t period_ns);

/* Holds back ticks during a sample. Returns how many samples it stands for. */
uint64_t hcen_timer_pause(hcen_timer *timer);
void hcen_timer_resume(hcen_timer *timer);

void hcen_timer_drop_ticks(hcen_timer *timer);

/* The time that the timer has run for, per sample; zero if there were none. */
uint64_t hcen_timer_real_period(hcen_timer *timer);

#endif

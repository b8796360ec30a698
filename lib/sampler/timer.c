#include "lib/sampler/timer.h"

#include <signal.h>
#include <unistd.h>

#define NS_PER_SECOND 1000000000u
#define DURING_SAMPLE UINT64_MAX

/* Zero for the CPU clock of a thread that has gone. */
static uint64_t read_clock(clockid_t clock) {
  struct timespec now;
  if (clock_gettime(clock, &now) != 0) return 0;
  return (uint64_t)now.tv_sec * NS_PER_SECOND + (uint64_t)now.tv_nsec;
}

/* ---- The timer's thread ---- */

static void tick(hcen_timer *timer) {
  uint64_t quiet_until = atomic_load(&timer->quiet_until_ns);
  if (quiet_until == DURING_SAMPLE) return;
  atomic_fetch_add(&timer->waiting_ticks, 1);
  if (read_clock(CLOCK_MONOTONIC) >= quiet_until)
    timer->config->request(timer->config->context);
}

static void sleep_unless_changed(hcen_timer *timer, uint64_t duration_ns) {
  uint64_t end = read_clock(CLOCK_MONOTONIC) + duration_ns;
  struct timespec deadline = {.tv_sec = (time_t)(end / NS_PER_SECOND),
                              .tv_nsec = (long)(end % NS_PER_SECOND)};
  pthread_cond_timedwait(&timer->changed, &timer->lock, &deadline);
}

static void *keep_time(void *argument) {
  hcen_timer *timer = argument;
  pthread_mutex_lock(&timer->lock);
  uint64_t last_tick = timer->start_ns;
  uint64_t last_seen = 0;
  while (timer->period_ns) {
    uint64_t period = timer->period_ns;
    uint64_t now = read_clock(timer->clock);
    /* A CPU clock lags the sleep: tick a little early, not wake twice. */
    if (now + period / 4 >= last_tick + period) {
      tick(timer);
      /* Ticks that we slept through are dropped, not made up in a burst. */
      last_tick = now < last_tick + 3 * period / 2 ? last_tick + period : now;
    }
    bool host_is_idle = now <= last_seen;
    last_seen = now;
    sleep_unless_changed(
        timer, host_is_idle || !now ? period : last_tick + period - now);
  }
  pthread_mutex_unlock(&timer->lock);
  return NULL;
}

/* ---- Starting and stopping ---- */

static int make_monotonic_condition(pthread_cond_t *condition) {
  pthread_condattr_t attributes;
  int code = pthread_condattr_init(&attributes);
  if (code) return code;
  code = pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC);
  if (!code) code = pthread_cond_init(condition, &attributes);
  pthread_condattr_destroy(&attributes);
  return code;
}

static int start_timer_thread(hcen_timer *timer) {
  int code = make_monotonic_condition(&timer->changed);
  if (code) return code;
  timer->lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;

  /* A new thread inherits its mask, so no signal can slip in first. */
  sigset_t all, previous;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &previous);
  code = pthread_create(&timer->thread, NULL, keep_time, timer);
  pthread_sigmask(SIG_SETMASK, &previous, NULL);
  if (code) pthread_cond_destroy(&timer->changed);
  return code;
}

static void add_elapsed_time(hcen_timer *timer) {
  uint64_t now = timer->period_ns ? read_clock(timer->clock) : 0;
  if (now <= timer->last_reading_ns) return;
  timer->elapsed_ns += now - timer->last_reading_ns;
  timer->last_reading_ns = now;
}

int hcen_timer_run(hcen_timer *timer, uint64_t period_ns, bool wall_clock) {
  if (timer->period_ns && (!timer->owner || timer->owner == getpid())) {
    hcen_timer_set_period(timer, period_ns);
    return 0;
  }
  timer->owner = 0;
  timer->period_ns = 0;
  timer->clock = CLOCK_MONOTONIC;
  int code = 0;
  if (!wall_clock) code = pthread_getcpuclockid(pthread_self(), &timer->clock);
  if (code) return code;

  atomic_store(&timer->waiting_ticks, 0);
  timer->start_ns = timer->last_reading_ns = read_clock(timer->clock);
  timer->period_ns = period_ns;
  if (!timer->config->request) return 0;
  code = start_timer_thread(timer);
  if (code) timer->period_ns = 0;
  if (!code) timer->owner = getpid();
  return code;
}

void hcen_timer_set_period(hcen_timer *timer, uint64_t period_ns) {
  if (period_ns == timer->period_ns) return;
  add_elapsed_time(timer);
  if (timer->owner != getpid()) {
    timer->period_ns = period_ns;
    return;
  }
  pthread_mutex_lock(&timer->lock);
  timer->period_ns = period_ns;
  pthread_cond_signal(&timer->changed);
  pthread_mutex_unlock(&timer->lock);
  if (period_ns) return;

  pthread_join(timer->thread, NULL);
  pthread_cond_destroy(&timer->changed);
  pthread_mutex_destroy(&timer->lock);
  timer->owner = 0;
  atomic_store(&timer->waiting_ticks, 0);
}

/* ---- Around a sample ---- */

uint64_t hcen_timer_pause(hcen_timer *timer) {
  atomic_store(&timer->quiet_until_ns, DURING_SAMPLE);
  timer->sample_start_ns = read_clock(CLOCK_MONOTONIC);
  uint64_t samples = atomic_exchange(&timer->waiting_ticks, 0);
  if (samples == 0) samples = 1;
  if (timer->period_ns) timer->samples += samples;
  return samples;
}

void hcen_timer_resume(hcen_timer *timer) {
  uint64_t now = read_clock(CLOCK_MONOTONIC);
  /* The mean spreads out the rest that one slow description has earned. */
  timer->mean_cost_ns =
      (7 * timer->mean_cost_ns + (now - timer->sample_start_ns)) / 8;
  atomic_store(&timer->quiet_until_ns, now + timer->mean_cost_ns);
}

void hcen_timer_drop_ticks(hcen_timer *timer) {
  uint64_t ticks = atomic_exchange(&timer->waiting_ticks, 0);
  /* Their time must not lengthen the period of the samples that are kept. */
  add_elapsed_time(timer);
  uint64_t dropped_ns = ticks * timer->period_ns;
  if (dropped_ns < timer->elapsed_ns) timer->elapsed_ns -= dropped_ns;
}

uint64_t hcen_timer_real_period(hcen_timer *timer) {
  add_elapsed_time(timer);
  return timer->samples ? timer->elapsed_ns / timer->samples : 0;
}

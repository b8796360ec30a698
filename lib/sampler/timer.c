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

/* ---- The ticker's thread ---- */

static void tick(hcen_timer *timer) {
  uint64_t quiet_until = atomic_load(&timer->quiet_until_ns);
  if (quiet_until == DURING_SAMPLE) return;
  atomic_fetch_add(&timer->waiting_ticks, 1);
  if (read_clock(CLOCK_MONOTONIC) >= quiet_until)
    timer->ticker->request(timer->context);
}

/* Ticks if that is due, and returns how long the timer can then be left. */
static uint64_t tend_timer(hcen_timer *timer) {
  uint64_t period = timer->period_ns, last_tick = timer->last_tick_ns;
  uint64_t now = read_clock(timer->clock);
  /* A CPU clock lags the sleep: tick a little early, not wake twice. */
  if (now + period / 4 >= last_tick + period) {
    tick(timer);
    /* Ticks that we slept through are dropped, not made up in a burst. */
    timer->last_tick_ns =
        now < last_tick + 3 * period / 2 ? last_tick + period : now;
  }
  bool host_is_idle = now <= timer->last_seen_ns;
  timer->last_seen_ns = now;
  return host_is_idle ? period : timer->last_tick_ns + period - now;
}

static void sleep_unless_changed(hcen_ticker *ticker, uint64_t duration_ns) {
  uint64_t end = read_clock(CLOCK_MONOTONIC) + duration_ns;
  struct timespec deadline = {.tv_sec = (time_t)(end / NS_PER_SECOND),
                              .tv_nsec = (long)(end % NS_PER_SECOND)};
  pthread_cond_timedwait(&ticker->changed, &ticker->lock, &deadline);
}

static void *keep_time(void *argument) {
  hcen_ticker *ticker = argument;
  pthread_mutex_lock(&ticker->lock);
  while (ticker->timers) {
    uint64_t shortest = UINT64_MAX;
    for (hcen_timer *timer = ticker->timers; timer; timer = timer->next) {
      uint64_t rest = tend_timer(timer);
      if (rest < shortest) shortest = rest;
    }
    sleep_unless_changed(ticker, shortest);
  }
  pthread_mutex_unlock(&ticker->lock);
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

static int start_ticker(hcen_ticker *ticker) {
  int code = make_monotonic_condition(&ticker->changed);
  if (code) return code;
  ticker->lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;

  /* A new thread inherits its mask, so no signal can slip in first. */
  sigset_t all, previous;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &previous);
  code = pthread_create(&ticker->thread, NULL, keep_time, ticker);
  pthread_sigmask(SIG_SETMASK, &previous, NULL);
  if (code) pthread_cond_destroy(&ticker->changed);
  return code;
}

static int enlist_timer(hcen_timer *timer) {
  hcen_ticker *ticker = timer->ticker;
  if (ticker->owner == getpid()) {
    pthread_mutex_lock(&ticker->lock);
    timer->next = ticker->timers;
    ticker->timers = timer;
    pthread_cond_signal(&ticker->changed);
    pthread_mutex_unlock(&ticker->lock);
  } else {
    timer->next = NULL;
    ticker->timers = timer;
    int code = start_ticker(ticker);
    if (code) return code;
    ticker->owner = getpid();
  }
  timer->owner = ticker->owner;
  return 0;
}

void hcen_timer_read(hcen_timer *timer) {
  uint64_t now = timer->period_ns ? read_clock(timer->clock) : 0;
  if (now <= timer->last_reading_ns) return;
  timer->ticker->elapsed_ns += now - timer->last_reading_ns;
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
  timer->last_tick_ns = timer->last_reading_ns = read_clock(timer->clock);
  timer->last_seen_ns = 0;
  timer->period_ns = period_ns;
  if (timer->ticker->request) code = enlist_timer(timer);
  if (code) timer->period_ns = 0;
  return code;
}

void hcen_timer_set_period(hcen_timer *timer, uint64_t period_ns) {
  if (period_ns == timer->period_ns) return;
  if (timer->owner != getpid()) {
    /* After a fork, its clock is that of the parent's thread. */
    if (!timer->owner) hcen_timer_read(timer);
    timer->period_ns = period_ns;
    return;
  }
  hcen_timer_read(timer);
  hcen_ticker *ticker = timer->ticker;
  pthread_mutex_lock(&ticker->lock);
  timer->period_ns = period_ns;
  if (!period_ns) {
    hcen_timer **link = &ticker->timers;
    while (*link != timer) link = &(*link)->next;
    *link = timer->next;
    timer->owner = 0;
    atomic_store(&timer->waiting_ticks, 0);
  }
  pthread_cond_signal(&ticker->changed);
  pthread_mutex_unlock(&ticker->lock);
  if (ticker->timers) return;

  pthread_join(ticker->thread, NULL);
  pthread_cond_destroy(&ticker->changed);
  pthread_mutex_destroy(&ticker->lock);
  ticker->owner = 0;
}

/* ---- Around a sample ---- */

uint64_t hcen_timer_pause(hcen_timer *timer) {
  atomic_store(&timer->quiet_until_ns, DURING_SAMPLE);
  timer->sample_start_ns = read_clock(CLOCK_MONOTONIC);
  uint64_t samples = atomic_exchange(&timer->waiting_ticks, 0);
  if (samples == 0) samples = 1;
  if (timer->period_ns) timer->ticker->samples += samples;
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
  hcen_timer_read(timer);
  uint64_t dropped_ns = ticks * timer->period_ns;
  hcen_ticker *ticker = timer->ticker;
  if (dropped_ns < ticker->elapsed_ns) ticker->elapsed_ns -= dropped_ns;
}

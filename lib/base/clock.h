/* The system's clocks, in nanoseconds. */
#ifndef HCEN_BASE_CLOCK_H
#define HCEN_BASE_CLOCK_H

#include <stdint.h>
#include <time.h>

#define HCEN_MILLISECOND UINT64_C(1000000)
#define HCEN_SECOND UINT64_C(1000000000)

static inline uint64_t hcen_nanoseconds(struct timespec time) {
  return (uint64_t)time.tv_sec * HCEN_SECOND + (uint64_t)time.tv_nsec;
}

static inline struct timespec hcen_timespec(uint64_t nanoseconds) {
  struct timespec time = {(time_t)(nanoseconds / HCEN_SECOND),
                          (long)(nanoseconds % HCEN_SECOND)};
  return time;
}

/* Zero for the CPU clock of a thread or process that has gone. */
static inline uint64_t hcen_read_clock(clockid_t clock) {
  struct timespec now;
  return clock_gettime(clock, &now) == 0 ? hcen_nanoseconds(now) : 0;
}

#endif

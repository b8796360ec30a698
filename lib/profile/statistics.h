/* Figures about one quantity over time, gathered a frame at a time in constant
 * memory. Every frame counts, however long the run. */
#ifndef HCEN_PROFILE_STATISTICS_H
#define HCEN_PROFILE_STATISTICS_H

#include <stdint.h>

/* The times of the frames so far, which many quantities share. Zeroed, it has
 * seen none. */
typedef struct hcen_frame_clock {
  uint64_t frames;
  uint64_t time_ns;
  double weight;  /* 1 / frames */
  double step;    /* seconds since the frame before */
  double mean;    /* seconds */
  double offset;  /* of the latest time from the mean */
  double squares; /* of all offsets, summed */
} hcen_frame_clock;

/* Zeroed, it is a quantity that was zero in every frame so far. */
typedef struct hcen_moments {
  uint64_t peak;
  uint64_t peak_time_ns;
  uint64_t last;
  double integral;
  double mean;
  double squares;  /* of offsets from the mean, summed */
  double products; /* of its offsets and the clock's, summed */
} hcen_moments;

typedef struct hcen_statistics {
  uint64_t peak;
  uint64_t peak_time_ns; /* The first time that it was reached. */
  uint64_t last;
  double mean;      /* over frames */
  double integral;  /* value times seconds, by the trapezoid rule */
  double deviation; /* standard, of the frames as a whole population */
  double slope;     /* a second, of the least-squares line */
  double fit;       /* that line's R squared; 0 for a constant */
} hcen_statistics;

/* For each frame, tick the clock once, then add each quantity's value. */
void hcen_frame_clock_tick(hcen_frame_clock *clock, uint64_t time_ns);

/* Welford's update: plain sums of squares would lose a small change in a large
 * heap to rounding. */
static inline void hcen_moments_add(hcen_moments *moments,
                                    const hcen_frame_clock *clock,
                                    uint64_t value) {
  if (value > moments->peak) {
    moments->peak = value;
    moments->peak_time_ns = clock->time_ns;
  }
  double now = (double)value;
  double offset = now - moments->mean;
  moments->integral += (now + (double)moments->last) / 2 * clock->step;
  moments->mean += offset * clock->weight;
  moments->squares += offset * (now - moments->mean);
  moments->products += offset * clock->offset;
  moments->last = value;
}

hcen_statistics hcen_statistics_of(const hcen_moments *moments,
                                   const hcen_frame_clock *clock);

#endif

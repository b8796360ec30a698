#include "lib/profile/statistics.h"

#include <math.h>

void hcen_frame_clock_tick(hcen_frame_clock *clock, uint64_t time_ns) {
  double seconds = (double)time_ns / 1e9;
  double from_old_mean = seconds - clock->mean;
  clock->step = clock->frames && time_ns > clock->time_ns
                    ? (double)(time_ns - clock->time_ns) / 1e9
                    : 0;
  clock->frames++;
  clock->time_ns = time_ns;
  clock->weight = 1 / (double)clock->frames;
  clock->mean += from_old_mean * clock->weight;
  clock->offset = seconds - clock->mean;
  clock->squares += from_old_mean * clock->offset;
}

hcen_statistics hcen_statistics_of(const hcen_moments *moments,
                                   const hcen_frame_clock *clock) {
  hcen_statistics result = {
      .peak = moments->peak,
      .peak_time_ns = moments->peak_time_ns,
      .last = moments->last,
      .mean = moments->mean,
      .integral = moments->integral,
      .deviation = sqrt(moments->squares * clock->weight),
  };
  if (clock->squares > 0 && moments->squares > 0) {
    result.slope = moments->products / clock->squares;
    result.fit = fmin(1, result.slope * moments->products / moments->squares);
  }
  return result;
}

/* A holder can grow while the heap does not. That is still a leak, if not for
 * sure, unless the holder has plainly taken the place of something else. */
#include <math.h>

#include "lib/findings/search.h"

/* What the bands that are all but gone at the end of a rise had at its start.
 */
static double used_up(const hcen_tree *heap, const hcen_shape *shape) {
  double sum = 0;
  for (size_t track = 1; track < heap->tracked_count; track++) {
    hcen_history band;
    hcen_track_history(&heap->bytes, track, &band);
    double start = hcen_history_value(&band, shape->from_seconds);
    if (hcen_history_value(&band, shape->to_seconds) < start / 10) sum += start;
  }
  return sum;
}

/* Whether it began late, just as the heap gave back an earlier phase. */
static bool is_next_phase(const hcen_history *heap, const hcen_shape *shape) {
  double near = hcen_history_span(heap) / 10;
  size_t first = hcen_history_find(heap, shape->from_seconds - near);
  size_t last = hcen_history_find(heap, shape->from_seconds + near);
  return shape->from_seconds > hcen_history_seconds(heap, 1.0 / 3) &&
         hcen_history_deepest_fall(heap, first, last + 1) >
             shape->rise_bytes / 3 &&
         hcen_history_most(heap, first, last + 1) - heap->samples[0].bytes >
             shape->rise_bytes / 3;
}

void hcen_doubt_trades(hcen_search *search) {
  const hcen_history *heap = &search->judge.heap;
  for (size_t i = 0; i < search->leaks.count; i++) {
    hcen_shape *shape = &search->leaks.all[i]->shape;
    double rise = shape->rise_bytes;
    /* A small leak is lost in the heap's own swings. */
    if (rise < hcen_history_range(heap) / 4) continue;
    double gain =
        hcen_history_gain(heap, shape->from_seconds, shape->to_seconds);
    bool is_conversion = fabs(gain) < rise / 4 &&
                         used_up(&search->evidence->heap, shape) > rise / 2;
    if (is_conversion || is_next_phase(heap, shape)) {
      shape->kind = HCEN_SHAPE_UNKNOWN;
      shape->doubt = HCEN_DOUBT_TRADED;
    } else if (gain < rise / 8 && !shape->doubt) {
      shape->doubt = HCEN_DOUBT_TRADED;
    }
  }
}

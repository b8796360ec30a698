/* A holder can grow while the heap does not. That is still a leak, if not for
 * sure, unless the holder has plainly taken the place of something else, or
 * is being freed. */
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

/* When it was last empty before its rise, which may leave out early steps. */
static double beginning_of(const hcen_lead *lead) {
  const hcen_history *history = &lead->history;
  size_t at = hcen_history_find(history, lead->shape.from_seconds);
  while (at > 0 && history->samples[at].bytes > 0) at--;
  return at > 0 ? history->samples[at].seconds : lead->shape.from_seconds;
}

/* Whether it began late, just as the heap gave back an earlier phase. */
static bool is_next_phase(const hcen_history *heap, const hcen_lead *lead) {
  const hcen_shape *shape = &lead->shape;
  double near = hcen_history_span(heap) / 10, began = beginning_of(lead);
  size_t first = hcen_history_find(heap, began - near);
  size_t last = hcen_history_find(heap, began + near);
  return began > hcen_history_seconds(heap, 1.0 / 3) &&
         hcen_history_deepest_fall(heap, first, last + 1) >
             shape->rise_bytes / 3 &&
         hcen_history_most(heap, first, last + 1) - heap->samples[0].bytes >
             shape->rise_bytes / 3;
}

/* Whether its objects have dwindled ever since the rise ended, for a fifth of
 * the run. What goes all at once is only dropped at the program's exit. */
static bool is_being_freed(const hcen_search *search, const hcen_lead *lead) {
  const hcen_tree *heap = &search->evidence->heap;
  hcen_history bands;
  hcen_track_history(&heap->bytes, HCEN_NO_TRACK, &bands);
  for (size_t i = 0; i < lead->strand_count; i++) {
    const hcen_branch *band = hcen_tree_find_like(heap, lead->strands[i]);
    if (band) hcen_track_add_to(&heap->bytes, band->track, 1, &bands);
  }
  const hcen_shape *shape = &lead->shape;
  size_t top = hcen_history_find(&bands, shape->to_seconds);
  double peak = bands.samples[top].bytes;
  double later = hcen_history_most(&bands, top + 1, bands.count);
  return isinf(search->judge.rest_seconds) &&
         shape->to_seconds < hcen_history_seconds(&bands, 0.8) &&
         later < peak && later > peak - shape->rise_bytes / 2 &&
         peak - hcen_history_last(&bands).bytes > shape->rise_bytes / 20;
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
    if (is_being_freed(search, search->leaks.all[i])) {
      shape->kind = HCEN_SHAPE_UNKNOWN;
      shape->doubt = HCEN_DOUBT_FREED;
    } else if (is_conversion || is_next_phase(heap, search->leaks.all[i])) {
      shape->kind = HCEN_SHAPE_UNKNOWN;
      shape->doubt = HCEN_DOUBT_TRADED;
    } else if (gain < rise / 8 && !shape->doubt) {
      shape->doubt = HCEN_DOUBT_TRADED;
    }
  }
}

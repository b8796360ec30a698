/* A structure that is updated in place moves from one allocation site to
 * another, so the new site's band grows though the structure does not. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "lib/findings/growth.h"
#include "lib/profile/naming.h"

/* A loss is the other side of a gain if it is within these multiples of it. */
static const double LEAST_LOSS = 0.1;
static const double MOST_LOSS = 2;

enum { LEAST_FALLS = 3 };

typedef struct named_band {
  const char *name;
  hcen_band *band;
} named_band;

static int by_name(const void *left, const void *right) {
  return strcmp(((const named_band *)left)->name,
                ((const named_band *)right)->name);
}

/* How far it has fallen from its peak by `until`, if it fell bit by bit. */
static double gradual_loss(const hcen_history *history, double until) {
  const hcen_sample *samples = history->samples;
  size_t peak = 0;
  size_t last = 0;
  size_t falls = 0;
  for (size_t i = 1; i < history->count && samples[i].seconds <= until; i++) {
    last = i;
    falls += samples[i].low < samples[i - 1].low;
    if (samples[i].low < samples[peak].low) continue;
    peak = i;
    falls = 0;
  }
  return falls >= LEAST_FALLS ? samples[peak].low - samples[last].low : 0;
}

static void judge_together(const hcen_growth *growth,
                           const named_band *namesakes, size_t count) {
  double gain = 0;
  double until = INFINITY;
  for (size_t i = 0; i < count; i++) {
    const hcen_shape *own = &namesakes[i].band->shape;
    if (!hcen_shape_leaks(own->kind)) continue;
    gain += own->rise_bytes;
    until = fmin(until, own->to_seconds);
  }
  if (gain == 0) return;

  hcen_history sum;
  hcen_history_start(&sum, growth->heap.timeline);
  double loss = 0;
  for (size_t i = 0; i < count; i++) {
    const hcen_band *band = namesakes[i].band;
    hcen_shape_kind kind = band->shape.kind;
    /* Its swings would hide a real leak. */
    if (kind == HCEN_SHAPE_SAWTOOTH || kind == HCEN_SHAPE_WANDERING) continue;
    hcen_add_band(growth, band, &sum);
    if (hcen_shape_leaks(kind)) continue;
    hcen_history history;
    hcen_band_history(growth, band, &history);
    loss += gradual_loss(&history, until);
  }
  if (loss <= LEAST_LOSS * gain || loss > MOST_LOSS * gain) return;
  hcen_shape shape = hcen_shape_of(&sum);
  if (hcen_shape_leaks(shape.kind)) return;
  for (size_t i = 0; i < count; i++) {
    hcen_band *band = namesakes[i].band;
    if (!hcen_shape_leaks(band->shape.kind)) continue;
    band->shape = shape;
    band->traded = true;
  }
}

bool hcen_clear_traded_bands(hcen_growth *growth) {
  size_t count = growth->band_count;
  named_band *all = calloc(count + 1, sizeof *all);
  if (!all) return false;
  for (size_t i = 0; i < count; i++) {
    hcen_band *band = &growth->bands[i];
    all[i] = (named_band){hcen_identity_name(band->bucket->identity), band};
  }
  qsort(all, count, sizeof *all, by_name);
  for (size_t first = 0, end = 0; first < count; first = end) {
    while (end < count && by_name(&all[first], &all[end]) == 0) end++;
    if (end - first > 1) judge_together(growth, all + first, end - first);
  }
  free(all);
  return true;
}

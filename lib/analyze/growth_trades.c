/* A structure that is updated in place moves from one allocation site to
 * another, so the new site's band grows though the structure does not. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "lib/analyze/growth.h"
#include "lib/analyze/naming.h"

/* A loss is the other side of a gain if it is within these multiples of it. */
static const double LEAST_LOSS = 0.1;
static const double MOST_LOSS = 2;

typedef struct named_band {
  const char *name;
  hcen_band *band;
} named_band;

static int by_name(const void *left, const void *right) {
  return strcmp(((const named_band *)left)->name,
                ((const named_band *)right)->name);
}

static bool any_leaks(const named_band *namesakes, size_t count) {
  for (size_t i = 0; i < count; i++) {
    if (hcen_shape_leaks(namesakes[i].band->shape.kind)) return true;
  }
  return false;
}

static void judge_together(const hcen_growth *growth,
                           const named_band *namesakes, size_t count) {
  hcen_history sum;
  hcen_history_start(&sum, growth->heap.timeline);
  double gain = 0;
  double loss = 0;
  for (size_t i = 0; i < count; i++) {
    const hcen_band *band = namesakes[i].band;
    hcen_shape_kind kind = band->shape.kind;
    /* Its swings would hide a real leak. */
    if (kind == HCEN_SHAPE_SAWTOOTH || kind == HCEN_SHAPE_WANDERING) continue;
    hcen_add_band(growth, band, &sum);
    hcen_history history;
    hcen_band_history(growth, band, &history);
    double change = hcen_late_gain(&history, INFINITY);
    if (hcen_shape_leaks(kind)) {
      gain += change;
    } else {
      loss += fmax(0, -change);
    }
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
    if (end - first > 1 && any_leaks(all + first, end - first)) {
      judge_together(growth, all + first, end - first);
    }
  }
  free(all);
  return true;
}

#include "lib/findings/growth.h"

#include <math.h>
#include <stdlib.h>

#include "lib/findings/object_kind.h"
#include "lib/read/catalog.h"

struct hcen_keyed_bucket {
  uint64_t key;
  uint64_t peak;
  const hcen_bucket *bucket;
};

void hcen_growth_free(hcen_growth *growth) {
  free(growth->bands);
  free(growth->band_buckets);
  free(growth->holdings);
  free((void *)growth->holding_buckets);
  free(growth->shares);
  free(growth->clusters);
}

static double mean_low(const hcen_sample *samples, size_t first, size_t end) {
  double sum = 0;
  for (size_t i = first; i < end; i++) sum += samples[i].low;
  return end > first ? sum / (double)(end - first) : 0;
}

double hcen_late_gain(const hcen_history *history, double until) {
  size_t count = history->count;
  while (count > 1 && history->samples[count - 1].seconds > until) count--;
  return mean_low(history->samples, count - (count + 3) / 4, count) -
         mean_low(history->samples, count / 4, count / 2);
}

hcen_shape hcen_share_of_shape(hcen_shape shape, double share) {
  shape.rise_bytes *= share;
  shape.bytes_per_second *= share;
  return shape;
}

void hcen_add_band(const hcen_growth *growth, const hcen_band *band,
                   hcen_history *history) {
  for (size_t i = band->first; i < band->first + band->count; i++) {
    hcen_history_add(history, growth->heap.timeline,
                     growth->band_buckets[i].bucket->index);
  }
}

void hcen_band_history(const hcen_growth *growth, const hcen_band *band,
                       hcen_history *history) {
  hcen_history_start(history, growth->heap.timeline);
  hcen_add_band(growth, band, history);
}

static int compare_key_to_band(const void *key, const void *band) {
  uint64_t wanted = *(const uint64_t *)key;
  uint64_t found = ((const hcen_band *)band)->key;
  return (wanted > found) - (wanted < found);
}

hcen_band *hcen_band_of(const hcen_growth *growth, const hcen_bucket *bucket) {
  uint64_t key = hcen_band_key(bucket);
  return bsearch(&key, growth->bands, growth->band_count, sizeof(hcen_band),
                 compare_key_to_band);
}

static int by_key_then_peak(const void *left, const void *right) {
  const struct hcen_keyed_bucket *a = left;
  const struct hcen_keyed_bucket *b = right;
  if (a->key != b->key) return a->key < b->key ? -1 : 1;
  return (a->peak < b->peak) - (a->peak > b->peak);
}

static bool gather_bands(hcen_growth *growth) {
  size_t count = hcen_timeline_band_count(growth->heap.timeline);
  struct hcen_keyed_bucket *keyed = calloc(count + 1, sizeof *keyed);
  growth->band_buckets = keyed;
  growth->bands = calloc(count + 1, sizeof *growth->bands);
  if (!keyed || !growth->bands) return false;
  for (size_t i = 0; i < count; i++) {
    keyed[i].bucket = hcen_catalog_bucket_at(growth->heap.series, i);
    keyed[i].key = hcen_band_key(keyed[i].bucket);
    keyed[i].peak = hcen_timeline_statistics(growth->heap.timeline, i).peak;
  }
  qsort(keyed, count, sizeof *keyed, by_key_then_peak);
  for (size_t i = 0; i < count; i++) {
    if (i == 0 || keyed[i].key != keyed[i - 1].key) {
      growth->bands[growth->band_count++] = (hcen_band){
          .key = keyed[i].key, .bucket = keyed[i].bucket, .first = i};
    }
    growth->bands[growth->band_count - 1].count++;
  }
  return true;
}

static double gain_outside_leaks(const hcen_growth *growth,
                                 const hcen_band *band, double until) {
  if (hcen_shape_leaks(band->shape.kind)) return 0;
  hcen_history history;
  hcen_band_history(growth, band, &history);
  return fmax(0, hcen_late_gain(&history, until));
}

/* A leak may show in no single band, as when each new object has an identity of
 * its own. The rise of their sum is then shared among those that gained. */
static void spread_rise(hcen_growth *growth, hcen_shape shape) {
  double sum = 0;
  for (size_t i = 0; i < growth->band_count; i++) {
    sum += gain_outside_leaks(growth, &growth->bands[i], shape.to_seconds);
  }
  for (size_t i = 0; i < growth->band_count; i++) {
    hcen_band *band = &growth->bands[i];
    double gain = gain_outside_leaks(growth, band, shape.to_seconds);
    if (gain == 0) continue;
    band->shape = hcen_share_of_shape(shape, gain / sum);
    band->judged_in_sum = true;
  }
}

bool hcen_judge_bands(hcen_growth *growth) {
  if (!gather_bands(growth)) return false;
  for (size_t i = 0; i < growth->band_count; i++) {
    hcen_band *band = &growth->bands[i];
    hcen_history history;
    hcen_band_history(growth, band, &history);
    band->shape = hcen_shape_of(&history);
  }
  if (!hcen_clear_traded_bands(growth)) return false;
  hcen_history rest;
  hcen_history_start(&rest, growth->heap.timeline);
  for (size_t i = 0; i < growth->band_count; i++) {
    const hcen_band *band = &growth->bands[i];
    if (!hcen_shape_leaks(band->shape.kind)) hcen_add_band(growth, band, &rest);
  }
  hcen_shape shape = hcen_shape_of(&rest);
  if (hcen_shape_leaks(shape.kind)) spread_rise(growth, shape);
  return true;
}

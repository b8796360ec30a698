/* Shares each band's growth out among the chains that hold it. */
#include <stdlib.h>
#include <string.h>

#include "lib/base/compiler.h"
#include "lib/base/memory.h"
#include "lib/findings/growth.h"
#include "lib/findings/object_kind.h"
#include "lib/read/catalog.h"

/* To find a leak by its holder alone, inside a band that swings, takes more
 * frames than usual: holders are traced less often, so chance plays more. */
enum { FRAMES_TO_JUDGE_A_HOLDER = 10 };
/* A holder with this share of a band's range is that band, seen less often. */
static const double WHOLE_BAND_SHARE = 0.75;

/* One bucket of the series "holders". */
typedef struct hcen_holding {
  hcen_band *band;
  const hcen_bucket *bucket;
  double mean;
  hcen_stable_chain chain;
} holding;

static void load_stable_chain(holding *held) {
  const hcen_identity *outward[HCEN_STABLE_CHAIN_LIMIT];
  size_t count = 0;
  for (const hcen_path_node *at = held->bucket->path; at; at = at->parent) {
    if (at->depth > HCEN_STABLE_CHAIN_LIMIT) continue;
    if (hcen_kind_of(at->identity) != HCEN_KIND_FRAME) {
      outward[count++] = at->identity;
    } else if (!at->parent) {
      outward[count++] = NULL;
    }
  }
  while (count > 0) held->chain.links[held->chain.depth++] = outward[--count];
}

int hcen_compare_holders(const hcen_identity *a, const hcen_identity *b) {
  if (a == b) return 0;
  if (!a || !b) return a ? 1 : -1;
  static const char *const keys[] = {"line", "file", "name"};
  for (size_t i = 0; i < HCEN_COUNT_OF(keys); i++) {
    const char *first = hcen_identity_field(a, keys[i]);
    const char *second = hcen_identity_field(b, keys[i]);
    if (!first && !second) return a->index < b->index ? -1 : 1;
    if (!first || !second) return first ? -1 : 1;
    int order = strcmp(first, second);
    if (order) return order;
  }
  return 0;
}

int hcen_compare_chains(const hcen_stable_chain *a,
                        const hcen_stable_chain *b) {
  for (size_t i = 0; i < a->depth && i < b->depth; i++) {
    int order = hcen_compare_holders(a->links[i], b->links[i]);
    if (order) return order;
  }
  return (a->depth > b->depth) - (a->depth < b->depth);
}

static int by_band_chain_and_size(const void *left, const void *right) {
  const holding *a = left;
  const holding *b = right;
  if (a->band != b->band) return a->band < b->band ? -1 : 1;
  int order = hcen_compare_chains(&a->chain, &b->chain);
  return order ? order : (a->mean < b->mean) - (a->mean > b->mean);
}

static bool may_hide_a_leak(const hcen_growth *growth, const hcen_band *band) {
  return band->shape.kind != HCEN_SHAPE_FALLING && !band->traded &&
         hcen_timeline_frame_count(growth->holders.timeline) >=
             FRAMES_TO_JUDGE_A_HOLDER;
}

static bool load_holdings(hcen_growth *growth, size_t *count) {
  const hcen_timeline *timeline = growth->holders.timeline;
  size_t buckets = hcen_timeline_band_count(timeline);
  growth->holdings = calloc(buckets + 1, sizeof(holding));
  growth->holding_buckets = calloc(buckets + 1, sizeof(hcen_bucket *));
  if (!growth->holdings || !growth->holding_buckets) return false;
  for (size_t i = 0; i < buckets; i++) {
    holding held = {.bucket =
                        hcen_catalog_bucket_at(growth->holders.series, i)};
    if (hcen_kind_of(held.bucket->identity) == HCEN_KIND_OVERHEAD) continue;
    held.band = held.bucket->path ? hcen_band_of(growth, held.bucket) : NULL;
    if (!held.band || (!hcen_shape_leaks(held.band->shape.kind) &&
                       !may_hide_a_leak(growth, held.band))) {
      continue;
    }
    held.mean = hcen_timeline_statistics(timeline, i).mean;
    load_stable_chain(&held);
    growth->holdings[(*count)++] = held;
  }
  qsort(growth->holdings, *count, sizeof(holding), by_band_chain_and_size);
  for (size_t i = 0; i < *count; i++) {
    growth->holding_buckets[i] = growth->holdings[i].bucket;
  }
  return true;
}

static bool add_share(hcen_growth *growth, hcen_share share) {
  if (!HCEN_RESERVE(NULL, growth->shares, growth->share_capacity,
                    growth->share_count + 1)) {
    return false;
  }
  growth->shares[growth->share_count++] = share;
  return true;
}

typedef enum measure { BY_SHAPE, BY_LATE_GAIN } measure;

/* Only plain growth in a part of it overrules a band, which has more frames. */
static bool overrules(const hcen_growth *growth, const hcen_share *share,
                      const hcen_history *held) {
  if (share->shape.kind != HCEN_SHAPE_GROWING) return false;
  hcen_history whole;
  hcen_band_history(growth, share->band, &whole);
  return hcen_history_range(held) <
         WHOLE_BAND_SHARE * hcen_history_range(&whole);
}

/* The share of the holdings from `first` that have its chain. */
static hcen_share measure_share(const hcen_growth *growth, size_t first,
                                size_t end, measure how) {
  const holding *held = &growth->holdings[first];
  hcen_share share = {.band = held->band,
                      .holdings = &growth->holding_buckets[first],
                      .chain = held->chain};
  hcen_history history;
  hcen_history_start(&history, growth->holders.timeline);
  for (size_t i = first;
       i < end &&
       hcen_compare_chains(&held->chain, &growth->holdings[i].chain) == 0;
       i++) {
    hcen_history_add(&history, growth->holders.timeline,
                     growth->holdings[i].bucket->index);
    share.holding_count++;
  }
  if (how == BY_SHAPE) {
    share.shape = hcen_shape_of(&history);
    if (!hcen_shape_leaks(held->band->shape.kind) &&
        !overrules(growth, &share, &history)) {
      share.shape.rise_bytes = 0;
    }
  } else {
    share.shape.rise_bytes =
        hcen_late_gain(&history, held->band->shape.to_seconds);
    share.unsteady = held->chain.links[0] == NULL;
  }
  return share;
}

/* Adds a share for each chain of one band that gained, and sums the gains. */
static bool add_gaining_shares(hcen_growth *growth, size_t first, size_t end,
                               measure how, double *sum) {
  *sum = 0;
  while (first < end) {
    hcen_share share = measure_share(growth, first, end, how);
    first += share.holding_count;
    if (share.shape.rise_bytes <= 0) continue;
    if (!add_share(growth, share)) return false;
    *sum += share.shape.rise_bytes;
  }
  return true;
}

static bool share_out_band(hcen_growth *growth, size_t first, size_t end) {
  hcen_band *band = growth->holdings[first].band;
  size_t start = growth->share_count;
  double sum;
  if (!add_gaining_shares(growth, first, end, BY_SHAPE, &sum)) return false;
  if (!hcen_shape_leaks(band->shape.kind)) return true;
  if (sum < band->shape.rise_bytes / 2) {
    growth->share_count = start;
    if (!add_gaining_shares(growth, first, end, BY_LATE_GAIN, &sum)) {
      return false;
    }
  }
  /* The heap has more frames, so its rate is the better one. */
  for (size_t i = start; i < growth->share_count; i++) {
    hcen_shape *shape = &growth->shares[i].shape;
    *shape = hcen_share_of_shape(band->shape, shape->rise_bytes / sum);
  }
  band->shared_out = growth->share_count > start;
  return true;
}

bool hcen_share_out_growth(hcen_growth *growth) {
  size_t count = 0;
  if (growth->holders.timeline && !load_holdings(growth, &count)) return false;
  for (size_t first = 0, end = 0; first < count; first = end) {
    const hcen_band *band = growth->holdings[first].band;
    while (end < count && growth->holdings[end].band == band) end++;
    if (!share_out_band(growth, first, end)) return false;
  }
  for (size_t i = 0; i < growth->band_count; i++) {
    const hcen_band *band = &growth->bands[i];
    if (band->shared_out || !hcen_shape_leaks(band->shape.kind)) continue;
    if (!add_share(growth, (hcen_share){.band = band, .shape = band->shape})) {
      return false;
    }
  }
  return true;
}

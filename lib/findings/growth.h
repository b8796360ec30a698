/* What grows: the steps of leak finding that come before the words. Bands of
 * the heap are judged, their growth is shared out among holders, and the shares
 * are gathered into suspects. */
#ifndef HCEN_FINDINGS_GROWTH_H
#define HCEN_FINDINGS_GROWTH_H

#include "lib/findings/shape.h"

enum { HCEN_STABLE_CHAIN_LIMIT = 16 };

/* A chain of holders, root first. Its stack frames differ from one census to
 * the next with where the thread was stopped, so a NULL root stands for them.
 */
typedef struct hcen_stable_chain {
  const hcen_identity *links[HCEN_STABLE_CHAIN_LIMIT];
  size_t depth;
} hcen_stable_chain;

/* One series over time. Both are NULL if the profile lacks it. */
typedef struct hcen_track {
  const hcen_series_info *series;
  hcen_timeline *timeline;
} hcen_track;

/* The buckets of the heap that have one hcen_band_key. */
typedef struct hcen_band {
  uint64_t key;
  const hcen_bucket *bucket; /* The largest. */
  size_t first;              /* In `band_buckets`. */
  size_t count;
  hcen_shape shape;
  bool judged_in_sum; /* It leaks only as part of the sum of such bands. */
  bool traded;        /* It only gained what others of its name lost. */
  bool shared_out;
} hcen_band;

/* The share of one band's growth that one chain holds. */
typedef struct hcen_share {
  const hcen_band *band;
  /* Of the series "holders", the largest first. None if no holder is known. */
  const hcen_bucket *const *holdings;
  size_t holding_count;
  hcen_stable_chain chain;
  bool unsteady; /* The objects may move between this chain and others. */
  hcen_shape shape;
} hcen_share;

/* Shares that belong to one leak, the largest first. */
typedef struct hcen_cluster {
  hcen_share *shares;
  size_t count;
  size_t common_depth; /* How much of their chains they have in common. */
  hcen_shape shape;
} hcen_cluster;

/* Zero it and set the tracks. */
typedef struct hcen_growth {
  hcen_track heap;
  hcen_track holders;
  hcen_history total;
  hcen_band *bands; /* In order of key. */
  size_t band_count;
  struct hcen_keyed_bucket *band_buckets;
  struct hcen_holding *holdings;
  const hcen_bucket **holding_buckets;
  hcen_share *shares;
  size_t share_count, share_capacity;
  hcen_cluster *clusters; /* Worst first. */
  size_t cluster_count, cluster_capacity;
} hcen_growth;

void hcen_growth_free(hcen_growth *growth);

/* The three steps, in order. Each returns false without memory. */
bool hcen_judge_bands(hcen_growth *growth);
bool hcen_share_out_growth(hcen_growth *growth);
bool hcen_cluster_shares(hcen_growth *growth);

/* Part of the first step: clears the leaking bands that do not leak when taken
 * together with others of their name that shrink. */
bool hcen_clear_traded_bands(hcen_growth *growth);

/* NULL if the heap has no band that the bucket, of any series, belongs to. */
hcen_band *hcen_band_of(const hcen_growth *growth, const hcen_bucket *bucket);

/* The first adds the band to a history, and the second starts one with it. */
void hcen_add_band(const hcen_growth *growth, const hcen_band *band,
                   hcen_history *history);
void hcen_band_history(const hcen_growth *growth, const hcen_band *band,
                       hcen_history *history);

/* The mean of the last quarter of the samples up to `until` seconds, less that
 * of the second quarter: a rough gain for a history of any shape or length. */
double hcen_late_gain(const hcen_history *history, double until);

/* Holders with one name on one line are alike, as nobody could tell their
 * suspects apart. */
int hcen_compare_holders(const hcen_identity *a, const hcen_identity *b);

/* Orders a chain just before those that continue it. */
int hcen_compare_chains(const hcen_stable_chain *a, const hcen_stable_chain *b);

/* `shape` with `share` of its rise. */
hcen_shape hcen_share_of_shape(hcen_shape shape, double share);

#endif

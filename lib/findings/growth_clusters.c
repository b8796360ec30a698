/* Gathers shares of growth into suspects, and keeps those that matter. */
#include <math.h>
#include <stdlib.h>

#include "lib/base/memory.h"
#include "lib/findings/floor.h"
#include "lib/findings/growth.h"
#include "lib/findings/object_kind.h"

/* Growth matters if it has these bytes and this share of the heap, or else
 * makes up half of a heap that is small. */
static const double LEAST_BYTES = 64 << 10;
static const double LEAST_SHARE_OF_HEAP = 0.001;
static const double LEAST_BYTES_OF_SMALL_HEAP = 4 << 10;

/* A chain is the leak's holder if objects at its very end have this share of
 * all the growth under it, or if no longer chain has the second share. */
static const double OWN_SHARE = 0.01;
static const double BRANCH_SHARE = 0.2;

/* Bands with no holder grow together if their floors correlate this well. */
static const double LEAST_CORRELATION = 0.95;

static double rise_of(const hcen_share *shares, size_t count) {
  double sum = 0;
  for (size_t i = 0; i < count; i++) sum += shares[i].shape.rise_bytes;
  return sum;
}

static int larger_first(const hcen_shape *a, const hcen_shape *b) {
  return (a->rise_bytes < b->rise_bytes) - (a->rise_bytes > b->rise_bytes);
}

static int shares_by_rise(const void *left, const void *right) {
  return larger_first(&((const hcen_share *)left)->shape,
                      &((const hcen_share *)right)->shape);
}

static int clusters_by_rise(const void *left, const void *right) {
  return larger_first(&((const hcen_cluster *)left)->shape,
                      &((const hcen_cluster *)right)->shape);
}

/* Those with no holder come last. */
static int shares_by_chain(const void *left, const void *right) {
  const hcen_share *a = left;
  const hcen_share *b = right;
  if (!a->holdings != !b->holdings) return a->holdings ? -1 : 1;
  int order = hcen_compare_chains(&a->chain, &b->chain);
  return order ? order : shares_by_rise(a, b);
}

/* The range of the whole heap between two times. A frame holds until the next.
 */
static hcen_sample heap_between(const hcen_growth *growth, double from,
                                double to) {
  hcen_sample range = {.low = INFINITY, .high = 0};
  for (size_t i = 0; i < growth->total.count; i++) {
    const hcen_sample *sample = &growth->total.samples[i];
    bool superseded = i + 1 < growth->total.count && sample[1].seconds <= from;
    if (superseded || sample->seconds > to) continue;
    range.low = fmin(range.low, sample->low);
    range.high = fmax(range.high, sample->high);
  }
  return range;
}

/* Bands can grow while the heap does not: when one structure is turned into
 * another, or when a later phase takes the room that an earlier one freed. */
static bool matters(const hcen_growth *growth, const hcen_shape *shape) {
  double rise = shape->rise_bytes;
  double start = growth->total.samples[0].seconds;
  double from = shape->from_seconds;
  double late = shape->to_seconds - (shape->to_seconds - from) / 4;
  double heap = heap_between(growth, late, shape->to_seconds).high;
  double warm = start + (shape->to_seconds - start) / 3;
  if (heap < heap_between(growth, warm, late).low + rise / 8) return false;
  bool starts_late = from - start > (shape->to_seconds - start) / 4;
  double earlier_peak = heap_between(growth, start, from).high;
  double freed = fmax(0, earlier_peak - heap_between(growth, from, late).low);
  if (starts_late && heap < earlier_peak + freed + rise / 4) return false;
  return (rise >= LEAST_BYTES && rise >= LEAST_SHARE_OF_HEAP * heap) ||
         (rise >= LEAST_BYTES_OF_SMALL_HEAP && rise >= heap / 2);
}

static bool add_cluster(hcen_growth *growth, hcen_share *shares, size_t count,
                        size_t common_depth) {
  qsort(shares, count, sizeof *shares, shares_by_rise);
  hcen_cluster cluster = {shares, count, common_depth, shares[0].shape};
  cluster.shape = hcen_share_of_shape(
      cluster.shape, rise_of(shares, count) / cluster.shape.rise_bytes);
  if (!matters(growth, &cluster.shape)) return true;
  if (!HCEN_RESERVE(NULL, growth->clusters, growth->cluster_capacity,
                    growth->cluster_count + 1)) {
    return false;
  }
  growth->clusters[growth->cluster_count++] = cluster;
  return true;
}

/* How many shares, from the first, go on through one holder at `depth`. */
static size_t branch_length(const hcen_share *shares, size_t count,
                            size_t depth) {
  size_t length = 1;
  while (length < count &&
         hcen_compare_holders(shares[length].chain.links[depth],
                              shares[0].chain.links[depth]) == 0) {
    length++;
  }
  return length;
}

/* Whether the growth under a chain is better told apart by longer chains. The
 * first `own` shares end at the chain. */
static bool goes_deeper(const hcen_share *shares, size_t count, size_t own,
                        size_t depth) {
  double all = rise_of(shares, count);
  if (rise_of(shares, own) >= OWN_SHARE * all) return false;
  double largest = 0;
  double unsteady = 0;
  for (size_t first = own, length; first < count; first += length) {
    length = branch_length(shares + first, count - first, depth);
    largest = fmax(largest, rise_of(shares + first, length));
  }
  for (size_t i = own; i < count; i++) {
    if (shares[i].unsteady) unsteady += shares[i].shape.rise_bytes;
  }
  if (unsteady > all / 2) return largest >= (1 - OWN_SHARE) * all;
  return largest >= BRANCH_SHARE * all;
}

/* The shares agree on `depth` holders. The recursion is as deep as a chain. */
static bool cluster_by_chain(hcen_growth *growth, hcen_share *shares,
                             size_t count, size_t depth) {
  size_t own = 0;
  while (own < count && shares[own].chain.depth == depth) own++;
  if (!goes_deeper(shares, count, own, depth)) {
    return add_cluster(growth, shares, count, depth);
  }
  for (size_t first = own, length; first < count; first += length) {
    length = branch_length(shares + first, count - first, depth);
    if (!cluster_by_chain(growth, shares + first, length, depth + 1)) {
      return false;
    }
  }
  return true;
}

static void floor_of_band(const hcen_growth *growth, const hcen_band *band,
                          double until, hcen_floor *floor) {
  hcen_history history;
  hcen_band_history(growth, band, &history);
  size_t count = history.count;
  while (count > 2 && history.samples[count - 1].seconds > until) count--;
  hcen_floor_of(floor, history.samples, count);
}

static bool grow_together(const hcen_growth *growth, const hcen_share *a,
                          const hcen_share *b) {
  /* Bands that were judged by their sum have its times and no curve each. */
  if (a->band->judged_in_sum && b->band->judged_in_sum) return true;
  double until = fmin(a->shape.to_seconds, b->shape.to_seconds);
  hcen_floor first;
  hcen_floor second;
  floor_of_band(growth, a->band, until, &first);
  floor_of_band(growth, b->band, until, &second);
  return hcen_floor_correlation(&first, &second) >= LEAST_CORRELATION;
}

/* The shares come largest first; each in turn gathers those like it. */
static bool cluster_by_curve(hcen_growth *growth, hcen_share *shares,
                             size_t count) {
  enum { MOST_CLUSTERS = 64 };
  for (size_t made = 0; count > 0 && made < MOST_CLUSTERS; made++) {
    size_t length = 1;
    for (size_t i = 1; i < count; i++) {
      if (!grow_together(growth, &shares[0], &shares[i])) continue;
      hcen_share displaced = shares[length];
      shares[length++] = shares[i];
      shares[i] = displaced;
    }
    if (!add_cluster(growth, shares, length, 0)) return false;
    shares += length;
    count -= length;
    qsort(shares, count, sizeof *shares, shares_by_rise);
  }
  return true;
}

/* Overhead that grows beside a named leak is a part of it, such as the spare
 * room of its tables. */
static size_t drop_overhead(hcen_share *shares, size_t count) {
  size_t kept = 0;
  for (size_t i = 0; i < count; i++) {
    if (hcen_kind_of(shares[i].band->bucket->identity) != HCEN_KIND_OVERHEAD) {
      shares[kept++] = shares[i];
    }
  }
  return kept;
}

bool hcen_cluster_shares(hcen_growth *growth) {
  hcen_share *shares = growth->shares;
  size_t count = growth->share_count;
  if (count == 0) return true;
  qsort(shares, count, sizeof *shares, shares_by_chain);
  size_t held = 0;
  while (held < count && shares[held].holdings) held++;
  if (held > 0 && !cluster_by_chain(growth, shares, held, 0)) return false;
  size_t loose = count - held;
  if (growth->cluster_count > 0) loose = drop_overhead(shares + held, loose);
  if (!cluster_by_curve(growth, shares + held, loose)) return false;
  if (growth->cluster_count > 1) {
    qsort(growth->clusters, growth->cluster_count, sizeof(hcen_cluster),
          clusters_by_rise);
  }
  return true;
}

/* Judges the heap kind by kind. Censuses are often many more than traces, so a
 * band can show a leak that no holder's history does; its growth is then shared
 * among the holders that gained. */
#include <math.h>

#include "lib/findings/search.h"

/* Of a band's gain. A holder with less is not worth naming, and with less than
 * the second unexplained, the band is no news. */
static const double LEAST_HOLDERS_SHARE = 0.1;
static const double LEAST_UNEXPLAINED_SHARE = 0.4;
/* A band that rose once by this share of the rest's gain is a table that was
 * built, and not one of a leak's many identities. */
static const double TABLES_SHARE = 1.0 / 24;

static bool has_band(const hcen_lead *bands, uint64_t band) {
  for (size_t i = 0; i < bands->strand_count; i++) {
    if (bands->strands[i]->band == band) return true;
  }
  return false;
}

/* With a few traces, whether it gained in only one of their intervals. */
static bool was_built_once(const hcen_lead *bands, const hcen_tree *holders,
                           const hcen_branch *strand) {
  if (strand->shape.kind) {
    return hcen_is_settled(&strand->shape) && !strand->shape.doubt;
  }
  hcen_history history;
  hcen_track_history(&holders->bytes, strand->track, &history);
  size_t intervals = 0, gains = 0;
  for (size_t i = 1; i < history.count; i++) {
    const hcen_sample *at = &history.samples[i];
    if (at[-1].seconds < bands->shape.from_seconds ||
        at->seconds > bands->shape.to_seconds) {
      continue;
    }
    intervals++;
    gains += at->bytes > at[-1].bytes;
  }
  return intervals >= 3 && gains <= 1;
}

typedef struct gains {
  double all, unexplained;
} gains;

/* Whether two traces lie within the time of the growth. */
static bool spans_growth(const hcen_lead *bands, const hcen_tree *holders) {
  const hcen_columns *traces = &holders->outline->columns;
  size_t count = 0;
  for (size_t i = 0; i < traces->count && count < 2; i++) {
    double seconds = (double)traces->start_ns[i] / 1e9;
    count += seconds >= bands->shape.from_seconds &&
             seconds <= bands->shape.to_seconds;
  }
  return count == 2;
}

/* If the last trace before the growth is from the start-up, all that was built
 * then seems to have gained. But a holder gains its kinds of object together,
 * so no more of its gain is growth than the heap's other bands leave room for.
 */
static double share_in_time(const hcen_evidence *evidence,
                            const hcen_lead *bands, const hcen_branch *holder) {
  const hcen_tree *holders = &evidence->holders;
  while (!holder->is_single && holder->depth > 1) holder = holder->key.parent;
  double whole = hcen_lead_gain(bands, &holders->bytes, holder->track);
  double share = 1;
  for (const hcen_branch *at = holder; at; at = hcen_next_under(at, holder)) {
    const hcen_branch *band =
        at->bucket ? hcen_tree_find_like(&evidence->heap, at) : NULL;
    double gain = band ? hcen_lead_gain(bands, &holders->bytes, at->track) : 0;
    if (gain <= 0 || gain < LEAST_HOLDERS_SHARE * whole) continue;
    share = fmin(share, fmax(0, hcen_lead_gain(bands, &evidence->heap.bytes,
                                               band->track)) /
                            gain);
  }
  return share;
}

static double gain_of(const hcen_evidence *evidence, const hcen_lead *bands,
                      size_t track) {
  const hcen_tree *holders = &evidence->holders;
  const hcen_branch *strand = holders->tracked[track];
  if (!strand->bucket || !has_band(bands, strand->band)) return 0;
  double gain = fmax(0, hcen_lead_gain(bands, &holders->bytes, track));
  return gain > 0 && !spans_growth(bands, holders)
             ? gain * share_in_time(evidence, bands, strand->key.parent)
             : gain;
}

static bool is_unexplained(const hcen_lead *bands, const hcen_tree *holders,
                           const hcen_branch *strand) {
  return !strand->is_taken && !was_built_once(bands, holders, strand);
}

static gains measure_gains(const hcen_evidence *evidence,
                           const hcen_lead *bands) {
  const hcen_tree *holders = &evidence->holders;
  gains sum = {0};
  for (size_t track = 0; track < holders->tracked_count; track++) {
    double gain = gain_of(evidence, bands, track);
    sum.all += gain;
    if (gain > 0 && is_unexplained(bands, holders, holders->tracked[track])) {
      sum.unexplained += gain;
    }
  }
  return sum;
}

static hcen_lead *lead_of(hcen_leads *leads, size_t first,
                          const hcen_tree *tree, const hcen_branch *holder) {
  for (size_t i = first; i < leads->count; i++) {
    if (leads->all[i]->holder == holder) return leads->all[i];
  }
  return hcen_leads_add(leads, tree, holder);
}

static bool share_out(hcen_search *search, hcen_leads *leads,
                      const hcen_lead *bands, double all) {
  const hcen_tree *holders = &search->evidence->holders;
  hcen_lead measure = {.tree = holders, .shape = bands->shape};
  size_t first = leads->count;
  for (size_t track = 0; track < holders->tracked_count; track++) {
    hcen_branch *strand = holders->tracked[track];
    double gain = gain_of(search->evidence, bands, track);
    if (gain == 0 || !is_unexplained(bands, holders, strand)) continue;
    hcen_lead *lead =
        lead_of(leads, first, holders,
                hcen_outermost_holder(&measure, strand->key.parent));
    if (!lead || !hcen_lead_add_strand(lead, strand)) return false;
    hcen_lead_add_growth(lead, &bands->history, bands->shape, gain / all);
    lead->is_shared_out = true;
  }
  for (size_t i = leads->count; i-- > first;) {
    if (leads->all[i]->shape.rise_bytes <
        LEAST_HOLDERS_SHARE * bands->shape.rise_bytes) {
      hcen_leads_remove(leads, i);
    }
  }
  return true;
}

/* The last lead is one of bands. Replaces it with its holders, if any gained.
 */
static bool find_holders(hcen_search *search, hcen_leads *leads) {
  size_t place = leads->count - 1;
  const hcen_lead *bands = leads->all[place];
  gains sum = measure_gains(search->evidence, bands);
  if (sum.all == 0) return true;
  bool is_news = sum.unexplained >= LEAST_UNEXPLAINED_SHARE * sum.all;
  if (is_news && !share_out(search, leads, bands, sum.all)) return false;
  if (!is_news || leads->count > place + 1) hcen_leads_remove(leads, place);
  return true;
}

static bool add_band(hcen_search *search, hcen_leads *leads,
                     hcen_branch *band) {
  const hcen_tree *heap = &search->evidence->heap;
  hcen_lead *lead = hcen_leads_add(leads, heap, heap->top);
  if (!lead || !hcen_lead_add_strand(lead, band)) return false;
  hcen_track_history(&heap->bytes, band->track, &lead->history);
  lead->shape = band->shape;
  return find_holders(search, leads);
}

/* Tables are built now and then, and a leak gains in nearly every frame. */
static bool rises_throughout(const hcen_history *history) {
  size_t count = hcen_count_before_exit(history);
  double least = hcen_history_range(history) / (double)count / 4;
  size_t rises = 0;
  for (size_t i = 1; i < count; i++) {
    rises += history->samples[i].bytes - history->samples[i - 1].bytes > least;
  }
  return 5 * rises >= 4 * (count - 1);
}

/* A leak may show in no single band, as when each new object has an identity of
 * its own. */
static bool judge_the_rest(hcen_search *search) {
  const hcen_tree *heap = &search->evidence->heap;
  hcen_history rest = search->judge.heap;
  for (const hcen_branch *at = heap->top->child; at; at = at->sibling) {
    if (at->is_taken) hcen_track_add_to(&heap->bytes, at->track, -1, &rest);
  }
  hcen_lead *lead = hcen_leads_add(&search->leaks, heap, heap->top);
  if (!lead) return false;
  lead->shape = hcen_judge_history(&search->judge, &rest);
  bool may_be_tables = !rises_throughout(&rest);
  for (hcen_branch *at = heap->top->child;
       at && hcen_is_leak(&search->judge, &lead->shape); at = at->sibling) {
    double gain = hcen_lead_gain(lead, &heap->bytes, at->track);
    if (at->is_taken || (gain <= 0 && at->track != HCEN_NO_TRACK)) continue;
    if (may_be_tables && hcen_is_settled(&at->shape) &&
        gain >= TABLES_SHARE * lead->shape.rise_bytes) {
      hcen_track_add_to(&heap->bytes, at->track, -1, &rest);
    } else if (!hcen_lead_add_strand(lead, at)) {
      return false;
    }
  }
  lead->history = rest;
  lead->shape = hcen_judge_history(&search->judge, &rest);
  if (lead->strand_count && hcen_is_leak(&search->judge, &lead->shape)) {
    return find_holders(search, &search->leaks);
  }
  hcen_leads_remove(&search->leaks, search->leaks.count - 1);
  return true;
}

/* A share of the bands has their slope. A trace gives the holder's level. */
static void set_level(hcen_lead *lead) {
  hcen_history traced, *history = &lead->history;
  hcen_track_history(&lead->tree->bytes, lead->holder->track, &traced);
  size_t last = hcen_history_find(&traced, lead->shape.to_seconds);
  if (last > 0 && traced.samples[last].seconds > lead->shape.to_seconds) last--;
  double offset = traced.samples[last].bytes -
                  hcen_history_value(history, traced.samples[last].seconds);
  for (size_t i = 0; i < history->count; i++) {
    history->samples[i].bytes = fmax(0, history->samples[i].bytes + offset);
  }
}

bool hcen_search_bands(hcen_search *search) {
  hcen_tree *heap = &search->evidence->heap;
  if (hcen_tree_samples(heap) < HCEN_SHAPE_MIN_SAMPLES) return true;
  hcen_judge_branches(&search->judge, heap);
  for (hcen_branch *at = heap->top->child; at; at = at->sibling) {
    at->is_taken = hcen_strand_leaks(search, heap, at);
    if (at->is_taken && !add_band(search, &search->leaks, at)) return false;
    if (hcen_is_doubtful(search, &at->shape) &&
        !add_band(search, &search->doubts, at)) {
      return false;
    }
  }
  if (!judge_the_rest(search) || !hcen_join_alike(search, 0)) return false;
  for (size_t i = 0; i < search->leaks.count; i++) {
    if (search->leaks.all[i]->is_shared_out) set_level(search->leaks.all[i]);
  }
  return true;
}

/* Judges the heap kind by kind. */
#include "lib/findings/search.h"

/* A band that rose once by this share of the rest's gain is a table that was
 * built, and not one of a leak's many identities. */
static const double TABLES_SHARE = 1.0 / 24;

static bool add_band(hcen_search *search, hcen_leads *leads,
                     hcen_branch *band) {
  const hcen_tree *heap = &search->evidence->heap;
  hcen_lead *lead = hcen_leads_add(leads, heap, heap->top);
  if (!lead || !hcen_lead_add_strand(lead, band)) return false;
  hcen_track_history(&heap->bytes, band->track, &lead->history);
  lead->shape = band->shape;
  return hcen_attribute(search->evidence, leads);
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
    return hcen_attribute(search->evidence, &search->leaks);
  }
  hcen_leads_remove(&search->leaks, search->leaks.count - 1);
  return true;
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
    if (search->leaks.all[i]->is_shared_out)
      hcen_set_traced_level(search->leaks.all[i]);
  }
  return true;
}

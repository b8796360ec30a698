#include "lib/findings/search.h"

#include <stdlib.h>

static const double LEAST_CORRELATION = 0.95;

static uint64_t name_key(const hcen_tree *tree, const hcen_branch *strand) {
  return hcen_meaning_of(tree->meanings, strand->bucket->identity)->name_key;
}

static bool shrinks(const hcen_shape *shape) {
  return shape->kind == HCEN_SHAPE_FALLING || shape->kind == HCEN_SHAPE_SPIKE ||
         shape->kind == HCEN_SHAPE_STEP;
}

bool hcen_is_cleared_by_holder(const hcen_branch *strand) {
  const hcen_branch *holder = strand->key.parent;
  if (strand->shape.kind != HCEN_SHAPE_RISING_FLOOR || !holder->is_named ||
      !holder->shape.kind || hcen_shape_leaks(holder->shape.kind) ||
      holder->shape.doubt) {
    return false;
  }
  double all = 0;
  for (const hcen_branch *at = holder->child; at; at = at->sibling) {
    if (at->bucket) all += at->bound;
  }
  return strand->bound > all / 4;
}

bool hcen_strand_leaks(const hcen_search *search, const hcen_tree *tree,
                       const hcen_branch *strand) {
  const hcen_shape *shape = &strand->shape;
  if (!strand->bucket || !hcen_shape_leaks(shape->kind) ||
      hcen_is_cleared_by_holder(strand))
    return false;
  const hcen_branch *holder = strand->key.parent;
  hcen_history sum, other;
  hcen_track_history(&tree->bytes, HCEN_NO_TRACK, &sum);
  bool trades = false;
  for (const hcen_branch *at = holder->child; at; at = at->sibling) {
    bool is_kin = at->bucket && (holder->is_named ||
                                 name_key(tree, at) == name_key(tree, strand));
    bool gains = hcen_shape_leaks(at->shape.kind);
    if (!is_kin || !(gains || shrinks(&at->shape))) continue;
    hcen_track_history(&tree->bytes, at->track, &other);
    bool loses =
        hcen_history_gain(&other, shape->from_seconds, shape->to_seconds) < 0;
    if (gains || loses) hcen_history_add(&sum, &other, 1);
    trades |= loses;
  }
  return !trades ||
         hcen_shape_leaks(hcen_judge_history(&search->judge, &sum).kind);
}

bool hcen_is_doubtful(const hcen_search *search, const hcen_shape *shape) {
  return shape->doubt && !hcen_shape_leaks(shape->kind) &&
         hcen_matters(&search->judge, shape);
}

static bool grow_alike(const hcen_lead *a, const hcen_lead *b) {
  hcen_history floors[2];
  hcen_history sides[] = {a->history, b->history};
  for (size_t i = 0; i < 2; i++) {
    sides[i].count = hcen_history_find(&sides[i], a->shape.to_seconds) + 1;
    hcen_history_floor(&sides[i], &floors[i]);
  }
  return hcen_history_correlation(&floors[0], &floors[1]) >= LEAST_CORRELATION;
}

static bool absorb(hcen_lead *lead, const hcen_lead *part) {
  hcen_lead_add_growth(lead, &part->history, part->shape, 1);
  for (size_t i = 0; i < part->strand_count; i++) {
    if (!hcen_lead_add_strand(lead, part->strands[i])) return false;
  }
  return true;
}

static void bring_largest_forward(hcen_leads *leads, size_t place) {
  for (size_t i = place + 1; i < leads->count; i++) {
    hcen_lead *lead = leads->all[i];
    if (lead->shape.rise_bytes <= leads->all[place]->shape.rise_bytes) continue;
    leads->all[i] = leads->all[place];
    leads->all[place] = lead;
  }
}

bool hcen_join_alike(hcen_search *search, size_t first) {
  hcen_leads *leads = &search->leaks;
  for (size_t place = first; place < leads->count; place++) {
    bring_largest_forward(leads, place);
    hcen_lead *lead = leads->all[place];
    for (size_t i = leads->count - 1; i > place; i--) {
      const hcen_lead *part = leads->all[i];
      if (part->holder != lead->holder ||
          !(lead->holder->is_named || grow_alike(lead, part))) {
        continue;
      }
      if (!absorb(lead, part)) return false;
      hcen_leads_remove(leads, i);
    }
  }
  return true;
}

/* Judges the holder tree from its roots down. The holder of a leak is the first
 * whose objects keep multiplying: what is below it is inside its elements. */
#include "lib/findings/search.h"

static const double LEAST_NEW_OBJECTS = 16;
static const double IN_STEP = 0.99; /* A correlation. */
/* A holder with this share of some bands is those bands, seen less often. */
static const double WHOLE_BAND_SHARE = 0.6;

static bool objects_multiply(const hcen_search *search,
                             const hcen_branch *holder) {
  const hcen_evidence *evidence = search->evidence;
  hcen_history count;
  hcen_track_history(&evidence->holders.objects, holder->track, &count);
  hcen_track_add_to(&evidence->shared.references, holder->track, 1, &count);
  if (hcen_history_range(&count) < LEAST_NEW_OBJECTS) return false;
  hcen_shape shape = hcen_judge_history(&search->judge, &count);
  return hcen_shape_leaks(shape.kind) && shape.rise_bytes >= LEAST_NEW_OBJECTS;
}

/* With few traces, a field's history may just pass for a leak where that of its
 * records, which is the same, just fails. */
static bool keeps_step_with_field(const hcen_search *search,
                                  const hcen_branch *holder,
                                  const hcen_branch *field) {
  if (field->bucket || field->is_single || !hcen_shape_leaks(field->shape.kind))
    return false;
  const hcen_tree *tree = &search->evidence->holders;
  hcen_history count, bytes;
  hcen_track_history(&tree->objects, holder->track, &count);
  hcen_track_history(&tree->bytes, field->track, &bytes);
  return hcen_history_range(&count) >= LEAST_NEW_OBJECTS &&
         hcen_history_correlation(&count, &bytes) >= IN_STEP;
}

/* The elements of a list or a tree lie under the fields that link them. */
static bool multiplies(const hcen_search *search, const hcen_branch *holder) {
  if (objects_multiply(search, holder)) return true;
  size_t linking_fields = 0;
  for (const hcen_branch *at = holder->child; at; at = at->sibling) {
    if (keeps_step_with_field(search, holder, at)) return true;
    if (at->recursion && hcen_shape_leaks(at->shape.kind)) {
      linking_fields += at->recursion == HCEN_REPEATED ? 2 : 1;
    }
  }
  return linking_fields >= 2;
}

/* Takes out what suspects have, and holders that were filled once. */
static void take_out_explained(const hcen_tree *tree, const hcen_branch *holder,
                               hcen_history *history) {
  for (const hcen_branch *at = holder->child; at; at = at->sibling) {
    if (at->is_taken || (!at->bucket && hcen_is_settled(&at->shape))) {
      hcen_track_add_to(&tree->bytes, at->track, -1, history);
    } else if (at->track != HCEN_NO_TRACK) {
      take_out_explained(tree, at, history);
    }
  }
}

/* Traces may keep step with a sawtooth, which the censuses between would show.
 */
static bool censuses_disagree(const hcen_search *search,
                              const hcen_lead *lead) {
  const hcen_tree *heap = &search->evidence->heap;
  if (2 * heap->outline->frames < 3 * lead->tree->outline->frames) return false;
  hcen_history bands;
  hcen_track_history(&heap->bytes, HCEN_NO_TRACK, &bands);
  for (size_t track = 1; track < heap->tracked_count; track++) {
    for (size_t i = 0; i < lead->strand_count; i++) {
      if (lead->strands[i]->band != heap->tracked[track]->band) continue;
      hcen_track_add_to(&heap->bytes, track, 1, &bands);
      break;
    }
  }
  hcen_shape_kind kind = hcen_judge_history(&search->judge, &bands).kind;
  double fall =
      hcen_history_deepest_fall(&bands, 0, hcen_count_before_exit(&bands));
  return (kind == HCEN_SHAPE_SAWTOOTH || kind == HCEN_SHAPE_WANDERING) &&
         fall >= lead->shape.rise_bytes / 2 &&
         lead->shape.rise_bytes >=
             WHOLE_BAND_SHARE * hcen_history_range(&bands);
}

static bool add_lead(hcen_search *search, hcen_branch *holder,
                     const hcen_history *history, hcen_shape shape) {
  hcen_leads *leads =
      hcen_shape_leaks(shape.kind) ? &search->leaks : &search->doubts;
  hcen_lead *lead = hcen_leads_add(leads, &search->evidence->holders, holder);
  if (!lead || !hcen_lead_add_all(lead)) return false;
  lead->history = *history;
  lead->shape = shape;
  if (censuses_disagree(search, lead)) {
    hcen_leads_remove(leads, leads->count - 1);
  } else if (leads == &search->leaks) {
    for (hcen_branch *at = holder; at; at = hcen_next_under(at, holder)) {
      at->is_taken = true;
    }
  }
  return true;
}

static bool judge_whole(hcen_search *search, hcen_branch *holder,
                        bool has_elements) {
  const hcen_evidence *evidence = search->evidence;
  hcen_history owned;
  hcen_track_history(&evidence->holders.bytes, holder->track, &owned);
  take_out_explained(&evidence->holders, holder, &owned);
  hcen_history kept = owned;
  hcen_track_add_to(&evidence->shared.borrowed, holder->track, 1, &kept);
  if (hcen_history_range(&kept) < hcen_least_rise(&search->judge)) return true;
  hcen_shape shape = hcen_judge_history(&search->judge, &kept);
  /* An index of a fixed set of objects does not make them grow. */
  if (!has_elements && hcen_shape_leaks(shape.kind)) {
    shape = hcen_judge_history(&search->judge, &owned);
    kept = owned;
  }
  bool is_news = hcen_is_leak(&search->judge, &shape) ||
                 (hcen_is_doubtful(search, &shape) &&
                  hcen_history_range(&owned) > shape.rise_bytes / 2);
  return !is_news || add_lead(search, holder, &kept, shape);
}

/* One kind of object may leak under the noise of the holder's others. */
static bool judge_strands(hcen_search *search, const hcen_branch *holder) {
  const hcen_tree *tree = &search->evidence->holders;
  size_t first = search->leaks.count;
  for (hcen_branch *at = holder->child; at; at = at->sibling) {
    if (!hcen_strand_leaks(search, tree, at)) continue;
    hcen_lead *lead = hcen_leads_add(&search->leaks, tree, holder);
    if (!lead || !hcen_lead_add_strand(lead, at)) return false;
    hcen_track_history(&tree->bytes, at->track, &lead->history);
    lead->shape = at->shape;
  }
  if (!hcen_join_alike(search, first)) return false;
  for (size_t place = search->leaks.count; place-- > first;) {
    const hcen_lead *lead = search->leaks.all[place];
    if (!hcen_is_leak(&search->judge, &lead->shape) ||
        censuses_disagree(search, lead)) {
      hcen_leads_remove(&search->leaks, place);
      continue;
    }
    for (size_t i = 0; i < lead->strand_count; i++) {
      lead->strands[i]->is_taken = true;
    }
  }
  return true;
}

static bool search_below(hcen_search *search, const hcen_branch *holder,
                         bool singles);

/* The recursion is as deep as a chain. */
static bool search_holder(hcen_search *search, hcen_branch *holder) {
  bool has_elements = multiplies(search, holder);
  if (!search_below(search, holder, true)) return false;
  if (has_elements && !judge_whole(search, holder, true)) return false;
  if (holder->is_taken) return true;
  if (!search_below(search, holder, false)) return false;
  if (!has_elements && !judge_whole(search, holder, false)) return false;
  return holder->is_taken || judge_strands(search, holder);
}

/* Either those that cannot be inside the holder's elements, or the others. */
static bool search_below(hcen_search *search, const hcen_branch *holder,
                         bool singles) {
  for (hcen_branch *at = holder->child; at; at = at->sibling) {
    if ((at->is_single && !at->recursion) != singles) continue;
    bool may_matter = !at->bucket && at->track != HCEN_NO_TRACK &&
                      at->bound >= hcen_least_rise(&search->judge);
    if (may_matter && !search_holder(search, at)) return false;
  }
  return true;
}

/* Growth that is neither a suspect's nor that of tables rules out certainty. */
static bool doubt_the_rest(hcen_search *search) {
  hcen_tree *tree = &search->evidence->holders;
  hcen_history rest;
  hcen_track_history(&tree->bytes, 0, &rest);
  take_out_explained(tree, tree->top, &rest);
  hcen_shape shape = hcen_judge_history(&search->judge, &rest);
  if (search->leaks.count || search->doubts.count ||
      !hcen_is_leak(&search->judge, &shape))
    return true;
  shape.kind = HCEN_SHAPE_UNKNOWN;
  shape.doubt = HCEN_DOUBT_SCATTERED;
  return add_lead(search, tree->top, &rest, shape);
}

bool hcen_search_holders(hcen_search *search) {
  hcen_tree *tree = &search->evidence->holders;
  if (hcen_tree_samples(tree) < HCEN_SHAPE_MIN_SAMPLES) return true;
  hcen_judge_branches(&search->judge, tree);
  return search_below(search, tree->top, true) &&
         search_below(search, tree->top, false) && doubt_the_rest(search);
}

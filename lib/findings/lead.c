#include "lib/findings/lead.h"

#include <math.h>
#include <stdlib.h>

#include "lib/base/memory.h"

/* An element is taken to have at most this many objects in one field. */
static const double OBJECTS_IN_A_FIELD = 64;
static const double LEAST_ELEMENTS = 4;

hcen_lead *hcen_leads_add(hcen_leads *leads, const hcen_tree *tree,
                          const hcen_branch *holder) {
  if (!HCEN_RESERVE(NULL, leads->all, leads->capacity, leads->count + 1)) {
    return NULL;
  }
  hcen_lead *lead = calloc(1, sizeof *lead);
  if (!lead) return NULL;
  lead->tree = tree;
  lead->holder = holder;
  return leads->all[leads->count++] = lead;
}

void hcen_leads_remove(hcen_leads *leads, size_t place) {
  free((void *)leads->all[place]->strands);
  free(leads->all[place]);
  leads->all[place] = leads->all[--leads->count];
}

void hcen_leads_free(hcen_leads *leads) {
  while (leads->count) hcen_leads_remove(leads, leads->count - 1);
  free((void *)leads->all);
}

bool hcen_lead_add_strand(hcen_lead *lead, hcen_branch *strand) {
  if (!HCEN_RESERVE(NULL, lead->strands, lead->strand_capacity,
                    lead->strand_count + 1)) {
    return false;
  }
  lead->strands[lead->strand_count++] = strand;
  return true;
}

bool hcen_lead_add_all(hcen_lead *lead) {
  for (hcen_branch *at = hcen_next_under(lead->holder, lead->holder); at;
       at = hcen_next_under(at, lead->holder)) {
    bool is_free = !at->is_taken || lead->measure != HCEN_BY_GAIN;
    if (at->bucket && is_free && !hcen_lead_add_strand(lead, at)) {
      return false;
    }
  }
  return true;
}

void hcen_lead_add_growth(hcen_lead *lead, const hcen_history *history,
                          hcen_shape shape, double share) {
  if (!lead->history.count) {
    lead->history = *history;
    hcen_history_add(&lead->history, history, -1);
  }
  hcen_history_add(&lead->history, history, share);
  shape = hcen_share_of_shape(shape, share);
  double rise = lead->shape.rise_bytes + shape.rise_bytes;
  if (shape.rise_bytes > lead->shape.rise_bytes) lead->shape = shape;
  if (rise > 0) {
    lead->shape =
        hcen_share_of_shape(lead->shape, rise / lead->shape.rise_bytes);
  }
}

double hcen_lead_gain(const hcen_lead *lead, const hcen_tracks *tracks,
                      size_t track) {
  if (track >= tracks->count) return 0;
  hcen_history history;
  hcen_track_history(tracks, track, &history);
  if (lead->measure == HCEN_BY_SIZE)
    return hcen_history_value(&history, lead->shape.to_seconds);
  if (lead->measure == HCEN_BY_GAIN) {
    return hcen_history_gain(&history, lead->shape.from_seconds,
                             lead->shape.to_seconds);
  }
  hcen_sample end =
      history.samples[hcen_history_find(&history, lead->shape.to_seconds)];
  bool is_later = end.seconds >= lead->shape.to_seconds;
  return hcen_track_at_peak(tracks, track) - (is_later ? end.bytes : 0);
}

double hcen_lead_share(const hcen_lead *lead, hcen_role role) {
  const hcen_tree *tree = lead->tree;
  double all = 0, part = 0;
  for (size_t i = 0; i < lead->strand_count; i++) {
    const hcen_branch *strand = lead->strands[i];
    double gain = fmax(0, hcen_lead_gain(lead, &tree->bytes, strand->track));
    all += gain;
    if (hcen_role_of(tree->meanings, strand->bucket->identity) == role)
      part += gain;
  }
  return all > 0 ? part / all : 0;
}

const hcen_branch *hcen_outermost_holder(const hcen_lead *lead,
                                         const hcen_branch *holder) {
  const hcen_tracks *objects = &lead->tree->objects;
  double gained = hcen_lead_gain(lead, objects, holder->track);
  for (const hcen_branch *at = holder, *outer;
       (outer = at->key.parent) && outer->depth > 0; at = outer) {
    double elements = hcen_lead_gain(lead, objects, outer->track);
    if ((at == holder && at->recursion == HCEN_REPEATED) ||
        (!at->is_single && elements >= LEAST_ELEMENTS &&
         elements * OBJECTS_IN_A_FIELD >= gained)) {
      holder = outer;
    }
  }
  return holder;
}

/* Judges the parts of the process that lie outside the heap. */
#include <math.h>

#include "lib/findings/search.h"

/* A collector's tables grow with the heap, so native growth must also be this
 * share of the heap's. */
static const double LEAST_BYTES = 4 << 20;
static const double LEAST_SHARE_OF_PROCESS = 0.05;
static const double LEAST_SHARE_OF_HEAPS_GAIN = 0.75;
static const double LEAST_CORRELATION = 0.9;
static const double LEAST_SHARE_OF_FRAMES = 0.4;

/* The strand of handles that multiplies in step with the lead, or NULL. */
static hcen_branch *find_handles(const hcen_lead *lead, const hcen_tree *tree) {
  hcen_branch *best = NULL;
  double most = 0;
  for (size_t track = 0; track < tree->tracked_count; track++) {
    hcen_branch *strand = tree->tracked[track];
    if (!strand->bucket ||
        !hcen_meaning_of(tree->meanings, strand->bucket->identity)
             ->owns_native) {
      continue;
    }
    hcen_history bytes;
    hcen_track_history(&tree->bytes, track, &bytes);
    bytes.count = hcen_history_find(&bytes, lead->shape.to_seconds) + 1;
    if (bytes.count > 2) bytes.count--;
    double gain = hcen_lead_gain(lead, &tree->bytes, track);
    if (gain > most && gain > hcen_history_last(&bytes).bytes / 4 &&
        hcen_history_correlation(&bytes, &lead->history) >= LEAST_CORRELATION) {
      best = strand;
      most = gain;
    }
  }
  return best;
}

/* The handles themselves are the lesser part of the same leak. */
static void absorb_heap_lead(hcen_leads *leads, const hcen_lead *native) {
  for (size_t i = 0; i < leads->count; i++) {
    const hcen_lead *lead = leads->all[i];
    if (lead->holder == native->holder && !lead->native_part &&
        lead->shape.rise_bytes < native->shape.rise_bytes) {
      hcen_leads_remove(leads, i);
      return;
    }
  }
}

static bool name_holder(hcen_search *search, hcen_lead *lead) {
  const hcen_tree *holders = &search->evidence->holders;
  const hcen_tree *tree = hcen_tree_samples(holders) > 1 ? holders : lead->tree;
  hcen_branch *handles = find_handles(lead, tree);
  if (!handles) return true;
  lead->tree = tree;
  lead->holder = hcen_outermost_holder(lead, handles->key.parent);
  if (tree == holders) absorb_heap_lead(&search->leaks, lead);
  return hcen_lead_add_strand(lead, handles);
}

static bool is_explained(const hcen_search *search, const hcen_lead *lead) {
  const hcen_evidence *evidence = search->evidence;
  double heaps_gain =
      fmax(hcen_history_gain(&search->judge.heap, lead->shape.from_seconds,
                             lead->shape.to_seconds),
           hcen_lead_gain(lead, &evidence->parts, HCEN_PART_LIVE) +
               hcen_lead_gain(lead, &evidence->parts, HCEN_PART_GARBAGE));
  double least = fmax(LEAST_BYTES, LEAST_SHARE_OF_PROCESS *
                                       (double)evidence->resident.peak.bytes);
  /* Bytes can move between the parts while the process stays as it is. */
  return lead->shape.rise_bytes <
             fmax(least, LEAST_SHARE_OF_HEAPS_GAIN * heaps_gain) ||
         hcen_lead_gain(lead, &evidence->parts, HCEN_RESIDENT_TRACK) <
             lead->shape.rise_bytes / 2;
}

static bool stack_is_a_suspect(const hcen_search *search) {
  for (size_t i = 0; i < search->leaks.count; i++) {
    const hcen_lead *lead = search->leaks.all[i];
    if (hcen_lead_share(lead, HCEN_AS_FRAME) > LEAST_SHARE_OF_FRAMES)
      return true;
  }
  return false;
}

/* Censuses may end before the stack stops growing, but they know what fills
 * it. */
static bool stack_is_in_censuses(const hcen_search *search) {
  const hcen_tree *heap = &search->evidence->heap;
  hcen_history frames, stacks;
  hcen_track_history(&heap->bytes, HCEN_NO_TRACK, &frames);
  for (const hcen_branch *at = heap->top->child; at; at = at->sibling) {
    if (at->bucket &&
        hcen_role_of(heap->meanings, at->bucket->identity) == HCEN_AS_FRAME)
      hcen_track_add_to(&heap->bytes, at->track, 1, &frames);
  }
  hcen_track_history(&search->evidence->parts, HCEN_PART_STACK, &stacks);
  const hcen_sample *most = frames.samples;
  for (size_t i = 1; i < frames.count; i++)
    if (frames.samples[i].bytes > most->bytes) most = &frames.samples[i];
  return most->bytes >=
         fmax(LEAST_BYTES, LEAST_SHARE_OF_FRAMES *
                               hcen_history_value(&stacks, most->seconds));
}

static bool judge_part(hcen_search *search, hcen_part part, const char *name) {
  const hcen_evidence *evidence = search->evidence;
  hcen_lead *lead =
      hcen_leads_add(&search->leaks, &evidence->heap, evidence->heap.top);
  if (!lead) return false;
  lead->native_part = name;
  hcen_track_history(&evidence->parts, part, &lead->history);
  hcen_judge alone = search->judge;
  alone.rivals = 1;
  lead->shape = hcen_judge_history(&alone, &lead->history);
  if (hcen_shape_leaks(lead->shape.kind) && !is_explained(search, lead)) {
    return part == HCEN_PART_STACK || name_holder(search, lead);
  }
  hcen_leads_remove(&search->leaks, search->leaks.count - 1);
  return true;
}

bool hcen_search_native(hcen_search *search) {
  bool has_heap = hcen_tree_samples(&search->evidence->heap) > 0;
  return (stack_is_a_suspect(search) ||
          (has_heap && stack_is_in_censuses(search)) ||
          judge_part(search, HCEN_PART_STACK, "native stacks")) &&
         judge_part(search, HCEN_PART_MALLOC_USED,
                    "native memory from malloc") &&
         judge_part(
             search, HCEN_PART_OTHER,
             has_heap ? "native memory outside malloc" : "resident memory");
}

/* What filled a heap that was once much larger than at the end. */
#include <stdlib.h>

#include "lib/findings/holder_names.h"
#include "lib/findings/inquiry.h"
#include "lib/text/units.h"

/* The peak must be this many times the end, and this many bytes above it. */
static const double LEAST_RATIO = 1.5;
static const double LEAST_BYTES = 1 << 20;

/* The branch under `holder` that has most of the lead's gain in one piece. */
static const hcen_branch *main_holder(const hcen_lead *lead,
                                      const hcen_branch *holder) {
  const hcen_tracks *bytes = &lead->tree->bytes;
  const hcen_branch *largest = NULL;
  double most = 0, own = hcen_lead_gain(lead, bytes, holder->track);
  for (const hcen_branch *at = holder->child; at; at = at->sibling) {
    double gain = at->bucket ? 0 : hcen_lead_gain(lead, bytes, at->track);
    own -= gain;
    if (gain <= most) continue;
    largest = at;
    most = gain;
  }
  return largest && most > own ? main_holder(lead, largest)
                               : hcen_outermost_holder(lead, holder);
}

/* A program that drops a steady heap as it exits has had no peak. */
static hcen_sample find_end(const hcen_judge *judge, double peak) {
  const hcen_history *heap = &judge->heap;
  size_t count = hcen_count_before_exit(heap);
  bool is_steady = judge->heap_bytes * LEAST_RATIO > peak;
  bool is_sudden = heap->count - count <= 2;
  return is_steady && is_sudden ? heap->samples[count - 1]
                                : hcen_history_last(heap);
}

static bool is_a_leaks(const hcen_search *search, double seconds,
                       double excess) {
  double leaked = 0;
  for (size_t i = 0; i < search->leaks.count; i++) {
    const hcen_lead *lead = search->leaks.all[i];
    if (!lead->native_part && hcen_shape_leaks(lead->shape.kind))
      leaked += hcen_history_value(&lead->history, seconds);
  }
  return leaked >= excess / 2;
}

static bool describe_peak(hcen_inquiry *inquiry, hcen_finding *finding,
                          const hcen_lead *lead, double end) {
  hcen_study study;
  hcen_subject *subject = &finding->subject;
  bool described = hcen_study_lead(&study, &inquiry->evidence, lead) &&
                   hcen_describe_subject(subject, &study, &inquiry->sources);
  double held = 0;
  for (size_t i = 0; i < study.gainer_count; i++)
    held += study.gainers[i].bytes;
  hcen_study_free(&study);
  if (!described) return false;
  hcen_buffer text = {0};
  hcen_buffer_printf(&text, "The heap reached %s at %s, and was %s at the end.",
                     hcen_format_bytes(finding->bytes).text,
                     hcen_format_time(finding->time_ns).text,
                     hcen_format_bytes(hcen_whole_bytes(end)).text);
  if (lead->holder->depth > 0) {
    hcen_buffer_printf(&text, " Of what was being freed, `%s` had %s",
                       subject->name,
                       hcen_format_bytes(hcen_whole_bytes(held)).text);
  } else {
    hcen_buffer_printf(&text, " Of what was freed, most was `%s`",
                       subject->name);
  }
  hcen_append_blame(&text, subject);
  hcen_buffer_append_text(&text, ".");
  return (subject->summary = hcen_take_text(&text)) != NULL;
}

bool hcen_find_peak(hcen_inquiry *inquiry) {
  const hcen_evidence *evidence = &inquiry->evidence;
  const hcen_outline *heap = evidence->heap.outline;
  double peak = (double)heap->peak;
  double seconds = (double)heap->peak_ns / 1e9;
  hcen_sample end = find_end(&inquiry->search.judge, peak);
  double excess = peak - end.bytes;
  bool is_being_freed = inquiry->doubted.doubt == HCEN_DOUBT_FREED;
  if ((peak < LEAST_RATIO * end.bytes && !is_being_freed) ||
      excess < LEAST_BYTES || is_a_leaks(&inquiry->search, seconds, excess)) {
    return true;
  }
  /* A trace tells of the peak only if it was taken well up the slope. */
  bool is_traced =
      (double)evidence->holders.outline->peak >= end.bytes + excess / 4;
  const hcen_tree *tree = is_traced ? &evidence->holders : &evidence->heap;
  hcen_lead lead = {
      .tree = tree, .measure = HCEN_BY_FALL, .shape.to_seconds = end.seconds};
  lead.holder = main_holder(&lead, tree->top);
  hcen_finding *finding =
      hcen_add_finding(inquiry->findings, HCEN_FINDING_PEAK, peak, seconds);
  bool done = hcen_lead_add_all(&lead) &&
              describe_peak(inquiry, finding, &lead, end.bytes);
  free((void *)lead.strands);
  return done;
}

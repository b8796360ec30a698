/* Memory that few live bytes keep, from the series "waste". */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "lib/findings/advice.h"
#include "lib/findings/holder_names.h"
#include "lib/findings/inquiry.h"
#include "lib/text/units.h"

/* Every process wastes a little. */
static const double LEAST_BYTES = 2 << 20;
static const double LEAST_SHARE_OF_PROCESS = 0.15;

/* The rows of one cause, at the time when they are judged. */
typedef struct pile {
  const char *cause;
  const hcen_attached *largest;
  double bytes, used_bytes;
} pile;

static const char *cause_of(const hcen_attached *row) {
  const char *label = hcen_identity_field(row->bucket->identity, "label");
  return label ? label : hcen_identity_name(row->bucket->identity);
}

/* Waste counts if it lasts: this is the lesser of the last two frames before
 * the program's exit, if they are close. Of a few frames, it is the largest. */
static hcen_sample when_to_judge(const hcen_attachment *waste) {
  hcen_history all;
  hcen_track_history(&waste->values, 0, &all);
  for (size_t i = 1; i < waste->count; i++) {
    hcen_track_add_to(&waste->values, i, 1, &all);
  }
  const hcen_sample *at = &all.samples[hcen_count_before_exit(&all) - 1];
  if (all.count >= HCEN_SHAPE_MIN_SAMPLES) {
    bool is_close = at->seconds - at[-1].seconds < hcen_history_span(&all) / 10;
    return is_close && at[-1].bytes < at->bytes ? at[-1] : *at;
  }
  for (size_t i = 0; i < all.count; i++) {
    if (all.samples[i].bytes > at->bytes) at = &all.samples[i];
  }
  return *at;
}

static pile pile_up(const hcen_attachment *waste, const char *cause,
                    double seconds) {
  pile sum = {.cause = cause};
  double most = 0;
  for (size_t i = 0; i < waste->count; i++) {
    const hcen_attached *row = &waste->rows[i];
    if (strcmp(cause_of(row), cause) != 0) continue;
    hcen_history history;
    hcen_track_history(&waste->values, i, &history);
    double bytes = hcen_history_value(&history, seconds);
    if (bytes == 0) continue;
    sum.bytes += bytes;
    sum.used_bytes +=
        bytes / row->peak *
        hcen_outline_figure(waste->outline, row->bucket->index, "used_bytes");
    if (bytes > most) sum.largest = row;
    most = fmax(most, bytes);
  }
  return sum;
}

static char *summarise(const hcen_inquiry *inquiry, const pile *waste,
                       const hcen_subject *subject) {
  hcen_buffer text = {0};
  hcen_buffer_printf(&text, "%s is wasted",
                     hcen_format_bytes(hcen_whole_bytes(waste->bytes)).text);
  if (waste->used_bytes >= 1) {
    hcen_buffer_printf(
        &text, " for %s in use",
        hcen_format_bytes(hcen_whole_bytes(waste->used_bytes)).text);
  }
  hcen_buffer_printf(&text, " (%s)",
                     hcen_identity_name(waste->largest->bucket->identity));
  if (waste->largest->holder->is_named) {
    hcen_buffer_printf(&text, ", and the main holder is `%s`", subject->name);
  }
  hcen_append_blame(&text, subject);
  const char *advice = hcen_advice_on(inquiry->evidence.profile, waste->cause);
  hcen_buffer_printf(&text, ".%s%s", advice ? " " : "", advice ? advice : "");
  return hcen_take_text(&text);
}

static bool describe_waste(hcen_inquiry *inquiry, const pile *waste,
                           double seconds) {
  const hcen_bucket *bucket = waste->largest->bucket;
  hcen_finding *finding = hcen_add_finding(
      inquiry->findings, HCEN_FINDING_WASTE, waste->bytes, seconds);
  hcen_subject *subject = &finding->subject;
  hcen_lead lead = {.tree = &inquiry->evidence.holders,
                    .measure = HCEN_BY_SIZE,
                    .shape.to_seconds = seconds};
  lead.holder = hcen_outermost_holder(&lead, waste->largest->holder);
  bool is_held = lead.holder->depth > 0;
  hcen_study study = {0};
  bool described = (finding->cause = strdup(waste->cause)) &&
                   (!is_held || hcen_lead_add_all(&lead)) &&
                   hcen_study_lead(&study, &inquiry->evidence, &lead);
  study.culprit = bucket->identity;
  study.chain = bucket->path;
  described =
      described && hcen_describe_subject(subject, &study, &inquiry->sources);
  if (described && !study.gainer_count && !lead.holder->is_named) {
    free(subject->name);
    described = (subject->name = strdup(hcen_identity_name(bucket->identity)));
  }
  hcen_study_free(&study);
  free((void *)lead.strands);
  return described && (subject->summary = summarise(inquiry, waste, subject));
}

bool hcen_find_waste(hcen_inquiry *inquiry) {
  const hcen_evidence *evidence = &inquiry->evidence;
  const hcen_attachment *waste = &evidence->waste;
  hcen_findings *findings = inquiry->findings;
  findings->has_waste = waste->outline->frames > 0;
  findings->waste_bytes = waste->outline->peak;
  double seconds = when_to_judge(waste).seconds;
  hcen_history resident;
  hcen_track_history(&evidence->parts, HCEN_RESIDENT_TRACK, &resident);
  double size = fmax(hcen_history_value(&resident, seconds),
                     hcen_history_value(&inquiry->search.judge.heap, seconds));
  for (size_t i = 0; i < waste->count; i++) {
    if (waste->rows[i].peak < LEAST_BYTES / 64) break;
    size_t first = 0;
    const char *cause = cause_of(&waste->rows[i]);
    while (strcmp(cause_of(&waste->rows[first]), cause) != 0) first++;
    if (first < i || findings->finding_count + 1 == HCEN_MAX_FINDINGS) continue;
    pile sum = pile_up(waste, cause, seconds);
    bool matters =
        sum.bytes >= fmax(LEAST_BYTES, LEAST_SHARE_OF_PROCESS * size) &&
        sum.bytes >= sum.used_bytes;
    if (matters && !describe_waste(inquiry, &sum, seconds)) return false;
  }
  return true;
}

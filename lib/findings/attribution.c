/* Censuses are often many more than traces, so bands can show a leak that no
 * holder's history does. Their growth is then shared among the holders that
 * gained from trace to trace. */
#include <math.h>
#include <stdlib.h>

#include "lib/findings/search.h"

/* Of the bands' gain. A holder with less is not worth naming, and with less
 * than the second unexplained, the bands are no news. */
static const double LEAST_HOLDERS_SHARE = 0.1;
static const double LEAST_UNEXPLAINED_SHARE = 0.4;

typedef struct attribution {
  const hcen_evidence *evidence;
  const hcen_lead *bands;
  size_t traces; /* Within the time of the growth. */
  double *gains; /* By the track of a holder's strand. */
  double all;
} attribution;

static bool has_band(const hcen_lead *bands, uint64_t band) {
  for (size_t i = 0; i < bands->strand_count; i++) {
    if (bands->strands[i]->band == band) return true;
  }
  return false;
}

static bool is_during(const hcen_lead *bands, double seconds) {
  return seconds >= bands->shape.from_seconds &&
         seconds <= bands->shape.to_seconds;
}

/* With a few traces, whether it gained in only one of their intervals. */
static bool was_built_once(const attribution *work, const hcen_branch *strand) {
  if (strand->shape.kind) {
    return hcen_is_settled(&strand->shape) && !strand->shape.doubt &&
           work->traces >= HCEN_SHAPE_MIN_SAMPLES;
  }
  hcen_history history;
  hcen_track_history(&work->evidence->holders.bytes, strand->track, &history);
  size_t gains = 0;
  for (size_t i = 1; i < history.count; i++) {
    const hcen_sample *at = &history.samples[i];
    gains += is_during(work->bands, at[-1].seconds) &&
             is_during(work->bands, at->seconds) && at->bytes > at[-1].bytes;
  }
  return work->traces > 3 && gains <= 1;
}

/* If the last trace before the growth is from the start-up, all that was built
 * then seems to have gained. But a holder gains its kinds of object together,
 * so no more of its gain is growth than each of their bands leaves room for. */
static double share_in_time(const attribution *work,
                            const hcen_branch *holder) {
  const hcen_tree *heap = &work->evidence->heap;
  const hcen_tracks *traced = &work->evidence->holders.bytes;
  hcen_lead measure = {.tree = &work->evidence->holders,
                       .shape = work->bands->shape};
  holder = hcen_outermost_holder(&measure, holder);
  double whole = hcen_lead_gain(work->bands, traced, holder->track);
  double share = 1;
  for (const hcen_branch *at = holder; at; at = hcen_next_under(at, holder)) {
    const hcen_branch *band = at->bucket ? hcen_tree_find_like(heap, at) : NULL;
    if (!band) continue;
    double gain = hcen_lead_gain(work->bands, traced, at->track);
    if (gain <= 0 || gain < LEAST_HOLDERS_SHARE * whole) continue;
    share = fmin(
        share,
        fmax(0, hcen_lead_gain(work->bands, &heap->bytes, band->track)) / gain);
  }
  return share;
}

/* Leaves out the holders of whose gain less than `least_share` is growth. */
static void measure_gains(attribution *work, double least_share) {
  const hcen_tree *holders = &work->evidence->holders;
  work->all = 0;
  for (size_t track = 0; track < holders->tracked_count; track++) {
    const hcen_branch *strand = holders->tracked[track];
    if (!strand->bucket || !has_band(work->bands, strand->band)) continue;
    double gain = fmax(0, hcen_lead_gain(work->bands, &holders->bytes, track));
    double share = gain > 0 && work->traces < 2
                       ? share_in_time(work, strand->key.parent)
                       : 1;
    work->gains[track] = share >= least_share ? share * gain : 0;
    work->all += work->gains[track];
  }
}

/* Many censuses leave no doubt about a holder that few traces saw grow. */
static void confirm_suspect(const attribution *work, hcen_leads *leads) {
  const hcen_tree *holders = &work->evidence->holders;
  for (size_t track = 0;
       track < holders->tracked_count && !work->bands->shape.doubt; track++) {
    const hcen_branch *strand = holders->tracked[track];
    if (!strand->is_taken || work->gains[track] <= work->all / 2) continue;
    for (size_t i = 0; i < leads->count; i++) {
      hcen_shape *shape = &leads->all[i]->shape;
      if (shape->doubt == HCEN_DOUBT_FEW &&
          hcen_is_under(strand, leads->all[i]->holder)) {
        shape->doubt = HCEN_DOUBT_NONE;
      }
    }
  }
}

/* Zeroes the gains that are explained, and returns the sum of the others. */
static double keep_unexplained(attribution *work) {
  const hcen_tree *holders = &work->evidence->holders;
  double sum = 0;
  for (size_t track = 0; track < holders->tracked_count; track++) {
    const hcen_branch *strand = holders->tracked[track];
    if (work->gains[track] > 0 &&
        (strand->is_taken || was_built_once(work, strand) ||
         hcen_is_cleared_by_holder(strand))) {
      work->gains[track] = 0;
    }
    sum += work->gains[track];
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

static bool share_out(const attribution *work, hcen_leads *leads) {
  const hcen_tree *holders = &work->evidence->holders;
  const hcen_lead *bands = work->bands;
  hcen_lead measure = {.tree = holders, .shape = bands->shape};
  size_t first = leads->count;
  for (size_t track = 0; track < holders->tracked_count; track++) {
    if (work->gains[track] == 0) continue;
    hcen_branch *strand = holders->tracked[track];
    hcen_lead *lead =
        lead_of(leads, first, holders,
                hcen_outermost_holder(&measure, strand->key.parent));
    if (!lead || !hcen_lead_add_strand(lead, strand)) return false;
    hcen_lead_add_growth(lead, &bands->history, bands->shape,
                         work->gains[track] / work->all);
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

bool hcen_attribute(const hcen_evidence *evidence, hcen_leads *leads) {
  size_t place = leads->count - 1;
  const hcen_columns *traces = &evidence->holders.outline->columns;
  attribution work = {
      .evidence = evidence,
      .bands = leads->all[place],
      .gains = calloc(evidence->holders.tracked_count, sizeof(double))};
  if (!work.gains) return false;
  for (size_t i = 0; i < traces->count; i++) {
    work.traces += is_during(work.bands, (double)traces->start_ns[i] / 1e9);
  }
  measure_gains(&work, 0.5);
  if (work.traces < 2 && work.all < work.bands->shape.rise_bytes / 4)
    measure_gains(&work, 0);
  confirm_suspect(&work, leads);
  bool is_news = keep_unexplained(&work) >= LEAST_UNEXPLAINED_SHARE * work.all;
  bool done = !is_news || share_out(&work, leads);
  if (!is_news || leads->count > place + 1) hcen_leads_remove(leads, place);
  free(work.gains);
  return done;
}

void hcen_set_traced_level(hcen_lead *lead) {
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

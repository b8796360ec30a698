#include "adapters/ghc/attach/pace.h"

enum {
  MILLISECOND = 1000000,
  DEFAULT_BUDGET_PPM = 100000,
  FIRST_INTERVAL = 25 * MILLISECOND,
  /* The default interval grows by the run's age divided by this, so that a
   * second and a week both give a file of a useful size. */
  AGE_PER_INTERVAL = 500,
  /* Pays for the first census, which reads the symbols and the map. */
  FIRST_CREDIT = 10 * MILLISECOND,
  /* Whoever asks for holders wants a verdict, for which a short run needs more
   * frames than the default budget can pay for. */
  EXTRA_PERIOD = 2000 * MILLISECOND,
  /* A long quiet spell must not pay for a long burst. */
  MOST_SPARE_CREDIT = 1000 * MILLISECOND,
  /* The fixed cost of a collection, as a size of heap. */
  FIXED_COST_BYTES = 4 << 20
};

/* The rest covers what cannot be timed, such as the caches that we evict, and a
 * forced collection that takes longer than the last one. */
static const double SPENDABLE_SHARE = 0.7;
static const double EXTRA_RATE = 0.25;
static const double TRACE_SHARE = 0.25;
static const double USUAL_WALK_PER_COLLECTION = 0.15;
/* A walk that was preempted must not put off all later ones. */
static const double MOST_WALK_PER_COLLECTION = 0.5;

hcen_ghc_pace hcen_ghc_pace_start(const hcen_options *options) {
  uint64_t budget = options->budget_ppm;
  bool by_default = budget == 0 && options->interval_ns == 0;
  if (by_default) budget = DEFAULT_BUDGET_PPM;
  return (hcen_ghc_pace){
      .interval = options->interval_ns,
      .rate = (double)budget / 1e6 * SPENDABLE_SHARE,
      .trace_share = options->holders ? TRACE_SHARE : 0,
      .extra_until = by_default && options->holders ? EXTRA_PERIOD : 0,
      .census_credit = FIRST_CREDIT,
      .walk_per_collection = USUAL_WALK_PER_COLLECTION};
}

uint64_t hcen_ghc_pace_interval(const hcen_ghc_pace *pace, uint64_t now) {
  if (pace->interval) return pace->interval;
  return FIRST_INTERVAL + now / AGE_PER_INTERVAL;
}

static double expected_collection(const hcen_ghc_pace *pace) {
  return (double)pace->major_duration *
         (double)(pace->live_bytes + FIXED_COST_BYTES) /
         (double)(pace->major_live_bytes + FIXED_COST_BYTES);
}

static double expected_walk(const hcen_ghc_pace *pace) {
  return pace->walk_per_collection * expected_collection(pace);
}

/* Leaves enough for the next collection that happens anyway, whose census is
 * the better bargain. */
static double credit_to_force(const hcen_ghc_pace *pace) {
  return expected_collection(pace) + 2 * expected_walk(pace);
}

static double least(double a, double b) { return a < b ? a : b; }

static void share_out(hcen_ghc_pace *pace, double credit) {
  double most = credit_to_force(pace) + MOST_SPARE_CREDIT;
  double for_traces = credit * pace->trace_share;
  pace->census_credit = least(pace->census_credit + credit - for_traces, most);
  pace->trace_credit = least(pace->trace_credit + for_traces, most);
}

static void earn(hcen_ghc_pace *pace, uint64_t now) {
  if (now <= pace->earned_until) return;
  double from = (double)pace->earned_until;
  double extra_time = least((double)now, (double)pace->extra_until) - from;
  share_out(pace, pace->rate * ((double)now - from) +
                      (extra_time > 0 ? EXTRA_RATE * extra_time : 0));
  pace->earned_until = now;
}

uint64_t hcen_ghc_pace_wait(hcen_ghc_pace *pace, uint64_t now) {
  uint64_t interval = hcen_ghc_pace_interval(pace, now);
  uint64_t since = now - pace->last_census;
  if (since < interval) return interval - since;
  earn(pace, now);
  bool affordable =
      pace->rate == 0 || pace->census_credit >= credit_to_force(pace);
  return affordable ? 0 : interval / 4 + MILLISECOND;
}

bool hcen_ghc_pace_allows_census(hcen_ghc_pace *pace, uint64_t now) {
  if (pace->rate == 0) return true;
  bool too_close = pace->interval == 0 &&
                   now - pace->last_census < now / AGE_PER_INTERVAL / 4;
  earn(pace, now);
  return !too_close && pace->census_credit >= expected_walk(pace);
}

bool hcen_ghc_pace_allows_trace(hcen_ghc_pace *pace, uint64_t now) {
  earn(pace, now);
  return pace->rate == 0 || pace->trace_credit >= 0;
}

void hcen_ghc_pace_note_minor(hcen_ghc_pace *pace, uint64_t live_bytes) {
  pace->live_bytes = live_bytes;
}

void hcen_ghc_pace_note_major(hcen_ghc_pace *pace, uint64_t live_bytes,
                              uint64_t duration) {
  pace->live_bytes = live_bytes;
  pace->major_live_bytes = live_bytes;
  pace->major_duration = duration;
}

void hcen_ghc_pace_note_walk(hcen_ghc_pace *pace, uint64_t duration) {
  double ratio = (double)duration / (double)(pace->major_duration + 1);
  pace->walk_per_collection =
      (pace->walk_per_collection + least(ratio, MOST_WALK_PER_COLLECTION)) / 2;
}

void hcen_ghc_pace_charge(hcen_ghc_pace *pace, uint64_t now,
                          uint64_t census_cost, uint64_t trace_cost) {
  earn(pace, now);
  pace->census_credit -= (double)census_cost;
  pace->trace_credit -= (double)trace_cost;
  /* Our own time earns nothing. */
  share_out(pace, -pace->rate * (double)(census_cost + trace_cost));
  pace->last_census = now;
}

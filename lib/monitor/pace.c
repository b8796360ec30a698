#include "lib/monitor/pace.h"

static const double DEFAULT_RATE = 0.1;

/* Shares of the budget. The rest covers what cannot be timed, such as the
 * caches that we evict, and work that takes longer than expected. */
static const double CENSUS_SHARE = 0.62;
static const double TRACE_SHARE = 0.25; /* Out of that. */
static const double PEAK_SHARE = 0.2;
static const double FIGURES_SHARE = 0.06;

/* Of the program's time, "process" gets this much, or a hundredth of a large
 * budget. */
static const double FIGURES_RATE = 0.001;

/* The allowance for short runs: enough for the first census, and with no budget
 * given, for a spike and for the frames that a verdict needs. */
static const double FIRST_CENSUS_CREDIT = 10e6;
static const double FIRST_FIGURES_CREDIT = 2e6;
static const double FIRST_PEAK_CREDIT = 100e6;
static const double FIRST_PEAK_CREDIT_UNDER_RUN = 500e6;
static const double SHORT_RUN = 2e9;
static const double SHORT_RUN_RATE = 0.25;

/* `heapcensus run` gives the budget 100%, and its user wants a verdict even on
 * a program that mostly waits. */
static const double DEFAULT_LEAST_LOAD = 0.1;
static const double LEAST_LOAD_UNDER_RUN = 0.5;

/* A long quiet spell must not pay for a long burst. */
static const double MOST_SPARE_CREDIT = 1e9;
static const double MOST_SPARE_TRACE_CREDIT = 50e6;
static const double MOST_FIGURES_CREDIT = 20e6;

/* The fixed part of any work, as a size of heap. */
static const double FIXED_BYTES = 256 << 10;
/* More than this was a cost that comes once, such as reading symbols. */
static const double MOST_COST_PER_BYTE = 4;
static const double USUAL_COST_PER_BYTE = 1;
static const double USUAL_COUNTS_PER_TRACE = 4;

static double lesser(double a, double b) { return a < b ? a : b; }
static double greater(double a, double b) { return a > b ? a : b; }

hcen_pace hcen_pace_start(const hcen_options *options) {
  bool is_default = !options->budget_ppm && !options->interval_ns;
  bool is_under_run = options->run[0] && options->budget_ppm == 1000000;
  return (hcen_pace){
      .rate = is_default ? DEFAULT_RATE : (double)options->budget_ppm / 1e6,
      .is_default = is_default,
      .is_under_run = is_under_run,
      .least_load = is_default     ? DEFAULT_LEAST_LOAD
                    : is_under_run ? LEAST_LOAD_UNDER_RUN
                                   : 0,
      .traces = options->holders != 0,
      .credit = {[HCEN_FOR_CENSUSES] = FIRST_CENSUS_CREDIT / 2,
                 [HCEN_FOR_TRACES] = FIRST_CENSUS_CREDIT / 2,
                 [HCEN_FOR_PEAKS] = is_default     ? FIRST_PEAK_CREDIT
                                    : is_under_run ? FIRST_PEAK_CREDIT_UNDER_RUN
                                                   : 0,
                 [HCEN_FOR_FIGURES] = FIRST_FIGURES_CREDIT}};
}

/* ---- Costs ---- */

void hcen_pace_learn(hcen_pace *pace, hcen_work work, uint64_t cost,
                     uint64_t heap_bytes) {
  pace->last[work] = (hcen_timing){true, (double)cost, (double)heap_bytes};
}

void hcen_pace_learn_load(hcen_pace *pace, uint64_t wall, uint64_t cpu) {
  static const double KEPT = 0.9;
  pace->timed_wall = pace->timed_wall * KEPT + (double)wall;
  pace->timed_cpu = pace->timed_cpu * KEPT + (double)cpu;
}

static double scaled_cost(const hcen_timing *last, double bytes) {
  double per_byte = last->cost / (last->bytes + FIXED_BYTES);
  if (bytes > last->bytes) per_byte = lesser(per_byte, MOST_COST_PER_BYTE);
  return last->cost + (bytes - last->bytes) * per_byte;
}

double hcen_pace_expect(const hcen_pace *pace, hcen_work work,
                        uint64_t heap_bytes) {
  const hcen_timing *last = pace->last;
  double bytes = (double)heap_bytes;
  if (last[work].is_known) return scaled_cost(&last[work], bytes);
  if (work == HCEN_WORK_COLLECT) return bytes * USUAL_COST_PER_BYTE;

  /* What has not been timed yet is judged by its nearest kin. A snapshot has no
   * collection to go by, so it must trace in order to count. */
  static const hcen_work kin[] = {HCEN_WORK_SNAPSHOT_TRACE,
                                  HCEN_WORK_SNAPSHOT_COUNT, HCEN_WORK_TRACE};
  double trace =
      last[HCEN_WORK_COUNT].is_known
          ? scaled_cost(&last[HCEN_WORK_COUNT], bytes) * USUAL_COUNTS_PER_TRACE
          : bytes * USUAL_COST_PER_BYTE;
  for (size_t i = sizeof kin / sizeof *kin; i-- > 0;) {
    if (last[kin[i]].is_known) trace = scaled_cost(&last[kin[i]], bytes);
  }
  if (work != HCEN_WORK_COUNT) return trace;
  return lesser(trace / USUAL_COUNTS_PER_TRACE, bytes * USUAL_COST_PER_BYTE);
}

/* ---- Credit ---- */

/* Returns what did not fit. */
static double deposit(hcen_pace *pace, hcen_account account, double amount,
                      double most) {
  double total = pace->credit[account] + amount;
  pace->credit[account] = lesser(total, most);
  return total - pace->credit[account];
}

static double dearest_trace(const hcen_pace *pace, uint64_t heap_bytes) {
  return greater(hcen_pace_expect(pace, HCEN_WORK_TRACE, heap_bytes),
                 hcen_pace_expect(pace, HCEN_WORK_SNAPSHOT_TRACE, heap_bytes));
}

static void share_out(hcen_pace *pace, double income, double allowance,
                      uint64_t heap_bytes) {
  double trace = dearest_trace(pace, heap_bytes);
  double most = MOST_SPARE_CREDIT + trace +
                hcen_pace_expect(pace, HCEN_WORK_COLLECT, heap_bytes) +
                hcen_pace_expect(pace, HCEN_WORK_SNAPSHOT_COUNT, heap_bytes) +
                2 * hcen_pace_expect(pace, HCEN_WORK_COUNT, heap_bytes);
  double spendable = income * CENSUS_SHARE + allowance;
  double for_traces = spendable * TRACE_SHARE / CENSUS_SHARE;
  double unwanted = deposit(pace, HCEN_FOR_TRACES, for_traces,
                            pace->traces ? trace + MOST_SPARE_TRACE_CREDIT : 0);
  deposit(pace, HCEN_FOR_CENSUSES, spendable - for_traces + unwanted, most);
  deposit(pace, HCEN_FOR_PEAKS, income * PEAK_SHARE, 2 * most);
}

static double advance(uint64_t *time, uint64_t now) {
  uint64_t before = *time;
  if (now > before) *time = now;
  return (double)(*time - before);
}

void hcen_pace_earn(hcen_pace *pace, hcen_times now, uint64_t heap_bytes) {
  double left_of_short_run = greater(0, SHORT_RUN - (double)pace->earned.age);
  double wall = advance(&pace->earned.age, now.age);
  double cpu = advance(&pace->earned.program_cpu, now.program_cpu);
  double ours = advance(&pace->earned.our_cpu, now.our_cpu);
  double early = lesser(wall, left_of_short_run);

  /* Time spent in the queue for a core is not waiting, and must earn nothing.
   */
  double stretch = greater(1, pace->timed_wall / (pace->timed_cpu + 1));
  pace->waited =
      greater(-SHORT_RUN, pace->waited + wall - (cpu + ours) * stretch);
  double waited = greater(0, pace->waited);
  pace->waited -= waited;
  double busy = greater(cpu, (cpu + waited) * pace->least_load);
  double income = busy * pace->rate;
  double for_figures = greater(busy, wall * DEFAULT_LEAST_LOAD) *
                       greater(FIGURES_RATE, pace->rate / 100);
  if (pace->rate > 0) for_figures = lesser(for_figures, income * FIGURES_SHARE);
  deposit(pace, HCEN_FOR_FIGURES, for_figures, MOST_FIGURES_CREDIT);
  share_out(pace, income,
            pace->is_default && pace->traces ? early * SHORT_RUN_RATE : 0,
            heap_bytes);
}

double hcen_pace_credit(const hcen_pace *pace, hcen_account account) {
  static const double UNLIMITED = 1e30;
  const double *credit = pace->credit;
  if (pace->rate == 0 && account != HCEN_FOR_FIGURES) return UNLIMITED;
  if (account != HCEN_FOR_PEAKS) return credit[account];
  return credit[HCEN_FOR_PEAKS] + credit[HCEN_FOR_CENSUSES] +
         greater(0, credit[HCEN_FOR_TRACES]);
}

void hcen_pace_spend(hcen_pace *pace, hcen_account account, double cost) {
  if (account == HCEN_FOR_PEAKS) {
    static const hcen_account payers[] = {HCEN_FOR_PEAKS, HCEN_FOR_TRACES,
                                          HCEN_FOR_CENSUSES};
    for (size_t i = 0; i < sizeof payers / sizeof *payers; i++) {
      double part = lesser(cost, greater(0, pace->credit[payers[i]]));
      pace->credit[payers[i]] -= part;
      cost -= part;
    }
  }
  pace->credit[account] -= cost;
}

/* The budget. The program earns credit as it uses the CPU, and work is done
 * only once its expected cost has been earned. Times are in nanoseconds. */
#ifndef HCEN_MONITOR_PACE_H
#define HCEN_MONITOR_PACE_H

#include "heapcensus/record.h"

/* Each purpose has its own credit, so that none can starve another. */
typedef enum hcen_account {
  HCEN_FOR_CENSUSES,
  HCEN_FOR_TRACES, /* What a trace adds to its census. */
  HCEN_FOR_PEAKS,  /* Kept for a heap that is larger than ever. */
  HCEN_FOR_FIGURES,
  HCEN_ACCOUNTS
} hcen_account;

typedef enum hcen_work {
  HCEN_WORK_COLLECT,
  HCEN_WORK_COUNT,
  HCEN_WORK_TRACE, /* With its count. */
  HCEN_WORK_SNAPSHOT_COUNT,
  HCEN_WORK_SNAPSHOT_TRACE,
  HCEN_WORKS
} hcen_work;

typedef struct hcen_timing {
  bool is_known;
  double cost, bytes;
} hcen_timing;

typedef struct hcen_times {
  uint64_t age, program_cpu, our_cpu;
} hcen_times;

typedef struct hcen_pace {
  double rate; /* Of the program's own CPU time; zero for no budget. */
  bool is_default;
  bool is_under_run; /* The budget is that of `heapcensus run`. */
  /* A waiting program counts as this busy. Zero if the user gave the budget. */
  double least_load;
  bool traces;
  double credit[HCEN_ACCOUNTS];
  hcen_times earned; /* Up to which credit has been given. */
  hcen_timing last[HCEN_WORKS];
  /* Of our recent work. Their ratio tells a busy machine from a waiting
   * program. */
  double timed_wall, timed_cpu;
  double waited; /* Below zero while the program is ahead of that ratio. */
} hcen_pace;

hcen_pace hcen_pace_start(const hcen_options *options);

void hcen_pace_earn(hcen_pace *pace, hcen_times now, uint64_t heap_bytes);

void hcen_pace_learn_load(hcen_pace *pace, uint64_t wall, uint64_t cpu);

void hcen_pace_learn(hcen_pace *pace, hcen_work work, uint64_t cost,
                     uint64_t heap_bytes);
double hcen_pace_expect(const hcen_pace *pace, hcen_work work,
                        uint64_t heap_bytes);

/* What the account can spend. Peaks may also use what the others have. */
double hcen_pace_credit(const hcen_pace *pace, hcen_account account);
void hcen_pace_spend(hcen_pace *pace, hcen_account account, double cost);

#endif

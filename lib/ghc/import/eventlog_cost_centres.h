/* An eventlog's cost centres, time samples and cost-centre stack totals. */
#ifndef HCEN_GHC_IMPORT_EVENTLOG_COST_CENTRES_H
#define HCEN_GHC_IMPORT_EVENTLOG_COST_CENTRES_H

#include "lib/ghc/import/eventlog_scanner.h"

typedef struct hcen_stack_total hcen_stack_total;

typedef struct hcen_log_cost_centres {
  const hcen_series_info *stacks;
  uint64_t tick; /* Of the frame of time samples under construction. */
  uint64_t tick_ns;

  bool totals_are_open;
  uint64_t totals_ns;
  hcen_stack_total *totals;
  size_t total_count;
  size_t total_capacity;

  /* A sample that has to wait until the frame before it has been read. */
  const hcen_bucket *next_sample;
} hcen_log_cost_centres;

/* Reads a depth and then cost centres, innermost first. The empty stack gives
 * MAIN, so NULL means a failure or a failed `body`. */
const hcen_path_node *hcen_log_read_stack(hcen_import *import,
                                          hcen_cursor *body);

/* Takes events 161, 167, 168 and 170 to 172. */
void hcen_log_cost_centres_read(hcen_import *import,
                                hcen_log_cost_centres *centres,
                                hcen_log_event *event);

/* Queues the last frame of time samples. */
void hcen_log_cost_centres_finish(hcen_import *import,
                                  hcen_log_cost_centres *centres);

void hcen_log_cost_centres_free(hcen_log_cost_centres *centres);

#endif

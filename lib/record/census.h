/* One frame while it is being counted. */
#ifndef HCEN_RECORD_CENSUS_H
#define HCEN_RECORD_CENSUS_H

#include "lib/count/marks.h"
#include "lib/count/table.h"
#include "lib/record/recorder.h"

struct hcen_census {
  hcen_table table; /* The rows of a plain series. */
  hcen_map rows;    /* The rows of any other. */
  /* The overflow bucket, or the only row of a gauge. */
  uint64_t unkeyed[HCEN_MAX_VALUE_COLUMNS];
  hcen_marks *visited; /* Made by the first hcen_first_visit. */
  hcen_trace *trace;
  /* A frame of another series that ends with this one, and takes its time. */
  hcen_census *companion;
  hcen_series *series;
  hcen_frame_facts facts;
  uint64_t began_ns;
  bool has_cost;
  /* Found while counting, maybe on another thread; reported by hcen_end. */
  const char *misuse;
  bool is_split;
  hcen_census *next_split;
  hcen_census *next_open;
};

/* Takes one value for each value column. */
void hcen_census_add_unkeyed(hcen_census *census, const uint64_t *values);

/* Begins a companion, or finds the one of that series. NULL on failure. */
hcen_census *hcen_census_begin_companion(hcen_census *census,
                                         hcen_series *series);

/* Frees a trace without running it. NULL is allowed. */
void hcen_trace_free(hcen_trace *trace);

#endif

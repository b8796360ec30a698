/* An eventlog's ticky counters and their samples. */
#ifndef HCEN_GHC_IMPORT_EVENTLOG_TICKY_H
#define HCEN_GHC_IMPORT_EVENTLOG_TICKY_H

#include "lib/ghc/import/eventlog_scanner.h"

typedef struct hcen_log_ticky {
  bool samples_have_begin; /* The first ticky logs have no event 212. */
  const hcen_series_info *series;
  uint64_t frame_ns;
  uint64_t last_row_ns;
  /* A row that has to wait until the frame before it has been read. */
  const hcen_bucket *next_bucket;
  uint64_t next_values[3];
} hcen_log_ticky;

/* Takes events 210 to 212. */
void hcen_log_ticky_read(hcen_import *import, hcen_log_ticky *ticky,
                         hcen_log_event *event);

/* Queues the last frame. */
void hcen_log_ticky_finish(hcen_import *import, hcen_log_ticky *ticky);

/* Gives each counter the provenance of its info table. */
void hcen_log_ticky_describe(hcen_import *import);

#endif

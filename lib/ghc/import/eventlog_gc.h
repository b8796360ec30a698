/* An eventlog's heap gauges, as one frame for each collection. Each capability
 * logs its own in blocks that may be flushed only at exit, so the frames come
 * after the whole file has been read. */
#ifndef HCEN_GHC_IMPORT_EVENTLOG_GC_H
#define HCEN_GHC_IMPORT_EVENTLOG_GC_H

#include "lib/ghc/import/eventlog_scanner.h"
#include "lib/import/sorter.h"

enum { HCEN_GC_MEASURES = 4 };

typedef struct hcen_capability_allocation {
  uint64_t bytes;
  uint64_t frame; /* The last one that it was reported in, from 1. */
} hcen_capability_allocation;

typedef struct hcen_log_gc {
  uint16_t capability; /* Of the present block. */
  hcen_sorter readings;
  bool is_known[HCEN_GC_MEASURES];
  const hcen_series_info *series;
  uint64_t frame;
  uint64_t values[HCEN_GC_MEASURES];
  hcen_capability_allocation *allocations;
  size_t allocation_capacity;
} hcen_log_gc;

/* Takes events 18, 49 to 51 and 91. */
void hcen_log_gc_read(hcen_import *import, hcen_log_gc *gc,
                      hcen_log_event *event);

/* Queues the next frame, once all is read; false if there is none. */
bool hcen_log_gc_drain(hcen_import *import, hcen_log_gc *gc);

void hcen_log_gc_free(hcen_log_gc *gc);

#endif

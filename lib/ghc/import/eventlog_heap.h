/* An eventlog's heap samples. Blocks can come out of order, so the latest few
 * samples wait here and the earliest leaves first. */
#ifndef HCEN_GHC_IMPORT_EVENTLOG_HEAP_H
#define HCEN_GHC_IMPORT_EVENTLOG_HEAP_H

#include "lib/ghc/import/bands.h"
#include "lib/ghc/import/eventlog_cost_centres.h"

enum { HCEN_HEAP_WAITING_SAMPLES = 64 };

typedef struct hcen_heap_row {
  const hcen_bucket *bucket;
  uint64_t bytes;
} hcen_heap_row;

typedef struct hcen_heap_sample {
  uint64_t time_ns;
  hcen_heap_row *rows;
  size_t row_count;
  size_t capacity;
} hcen_heap_sample;

typedef struct hcen_log_heap {
  hcen_bands bands;
  bool is_profiled;
  bool is_open;
  bool is_skipping; /* Rows are left over from a sample already reported. */
  uint64_t open_place;
  hcen_heap_sample open;
  hcen_heap_sample waiting[HCEN_HEAP_WAITING_SAMPLES]; /* Earliest first. */
  size_t waiting_count;
  size_t waiting_rows;
} hcen_log_heap;

/* Takes events 160 and 162 to 166. */
void hcen_log_heap_read(hcen_import *import, hcen_log_heap *heap,
                        hcen_log_event *event);

/* Ends the open sample, if there is one. */
void hcen_log_heap_end_sample(hcen_import *import, hcen_log_heap *heap);
/* Forgets it instead, and any rows up to the next sample. */
void hcen_log_heap_drop_sample(hcen_log_heap *heap);

/* Queues the earliest waiting sample; false if none waits. */
bool hcen_log_heap_drain(hcen_import *import, hcen_log_heap *heap);

void hcen_log_heap_free(hcen_log_heap *heap);

#endif

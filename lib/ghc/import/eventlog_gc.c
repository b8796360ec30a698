#include "lib/ghc/import/eventlog_gc.h"

#include <stdlib.h>

#include "lib/base/memory.h"

typedef enum measure { LIVE, HEAP, BLOCKS, ALLOCATED } measure;

static const hcen_value_column COLUMNS[HCEN_GC_MEASURES] = {
    [LIVE] = {"live_bytes", "bytes", HCEN_LEVEL},
    [HEAP] = {"heap_bytes", "bytes", HCEN_LEVEL},
    [BLOCKS] = {"block_bytes", "bytes", HCEN_LEVEL},
    [ALLOCATED] = {"allocated_bytes", "bytes", HCEN_CUMULATIVE}};

static measure measure_of(unsigned type) {
  if (type == HCEN_LOG_LIVE) return LIVE;
  if (type == HCEN_LOG_HEAP_SIZE) return HEAP;
  return type == HCEN_LOG_BLOCKS_SIZE ? BLOCKS : ALLOCATED;
}

void hcen_log_gc_read(hcen_import *import, hcen_log_gc *gc,
                      hcen_log_event *event) {
  hcen_cursor *body = &event->body;
  hcen_cursor_take(body, 4);
  uint64_t value = hcen_cursor_big_endian(body, 8);
  if (event->type == HCEN_LOG_BLOCK) {
    gc->capability = (uint16_t)hcen_cursor_big_endian(body, 2);
  } else if (!body->failed) {
    hcen_reading reading = {.time_ns = event->time_ns,
                            .value = value,
                            .measure = (uint16_t)measure_of(event->type),
                            .capability = gc->capability};
    gc->is_known[reading.measure] = true;
    hcen_sorter_add(import, &gc->readings, reading);
  }
}

static const hcen_series_info *gc_series(hcen_import *import,
                                         const hcen_log_gc *gc) {
  hcen_value_column columns[HCEN_GC_MEASURES];
  hcen_series_info shape = {.name = "gc", .values = columns};
  for (size_t i = 0; i < HCEN_GC_MEASURES; i++) {
    if (gc->is_known[i]) columns[shape.value_count++] = COLUMNS[i];
  }
  return hcen_import_series(import, shape);
}

/* False if the capability has already reported in this frame. */
static bool take_allocation(hcen_import *import, hcen_log_gc *gc,
                            const hcen_reading *reading) {
  bool room = HCEN_RESERVE(NULL, gc->allocations, gc->allocation_capacity,
                           (size_t)reading->capability + 1);
  if (!hcen_import_allocated(import, room)) return false;
  hcen_capability_allocation *own = &gc->allocations[reading->capability];
  if (own->frame == gc->frame) return false;
  gc->values[ALLOCATED] += reading->value - own->bytes;
  *own = (hcen_capability_allocation){reading->value, gc->frame};
  return true;
}

/* A collection reports each capability's allocation, and then each size at
 * most once. Returns the time of its last reading. */
static uint64_t take_collection(hcen_import *import, hcen_log_gc *gc) {
  uint64_t time_ns = 0;
  unsigned sizes_seen = 0;
  gc->frame++;
  for (const hcen_reading *next; (next = hcen_sorter_peek(&gc->readings));
       hcen_sorter_pop(import, &gc->readings)) {
    if (next->measure == ALLOCATED) {
      if (sizes_seen || !take_allocation(import, gc, next)) break;
    } else {
      if (sizes_seen & 1U << next->measure) break;
      sizes_seen |= 1U << next->measure;
      gc->values[next->measure] = next->value;
    }
    time_ns = next->time_ns;
  }
  return time_ns;
}

bool hcen_log_gc_drain(hcen_import *import, hcen_log_gc *gc) {
  if (gc->frame == 0) hcen_sorter_finish(import, &gc->readings);
  if (!hcen_sorter_peek(&gc->readings)) return false;
  if (!gc->series) gc->series = gc_series(import, gc);
  uint64_t time_ns = take_collection(import, gc);

  uint64_t row[HCEN_GC_MEASURES];
  for (size_t i = 0, column = 0; i < HCEN_GC_MEASURES; i++) {
    if (gc->is_known[i]) row[column++] = gc->values[i];
  }
  hcen_import_row(import, gc->series,
                  hcen_import_bucket(import, gc->series, &(hcen_key){0}), row);
  hcen_import_frame(import, gc->series, time_ns, 0);
  return true;
}

void hcen_log_gc_free(hcen_log_gc *gc) {
  hcen_sorter_free(&gc->readings);
  free(gc->allocations);
}

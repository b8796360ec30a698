#include "lib/ghc/import/eventlog_heap.h"

#include <stdlib.h>

#include "lib/base/memory.h"

enum { MOST_WAITING_ROWS = 1 << 18 };

static void note_filters(hcen_import *import, hcen_cursor body) {
  static const char LETTERS[HCEN_LOG_FILTERS] = {'m', 'd', 'y', 'c',
                                                 'C', 'r', 'b'};
  hcen_buffer flags = {0};
  for (size_t i = 0; i < HCEN_LOG_FILTERS; i++) {
    const char *filter = hcen_cursor_string(&body);
    if (*filter) hcen_buffer_printf(&flags, " -h%c%s", LETTERS[i], filter);
  }
  const char *text = hcen_buffer_text(&flags);
  if (hcen_import_allocated(import, !flags.failed) && *text) {
    hcen_import_note(import, "filter", text + 1, flags.length - 1);
  }
  hcen_buffer_free(&flags);
}

static void read_profile(hcen_import *import, hcen_log_heap *heap,
                         hcen_cursor *body) {
  hcen_cursor_take(body, 1);
  uint64_t interval_ns = hcen_cursor_big_endian(body, 8);
  uint64_t breakdown = hcen_cursor_big_endian(body, 4);
  if (body->failed) return;
  heap->is_profiled = true;
  hcen_note_breakdown(import, &heap->bands, breakdown);
  hcen_import_number_note(import, "interval_ns", interval_ns);
  note_filters(import, *body);
}

static void begin_sample(hcen_import *import, hcen_log_heap *heap,
                         hcen_log_event *event) {
  uint64_t time_ns = event->time_ns;
  if (event->type == HCEN_LOG_BIOGRAPHY_BEGIN) {
    /* These are all written at exit, and carry their own time. */
    hcen_cursor_take(&event->body, 8);
    time_ns = hcen_cursor_big_endian(&event->body, 8);
    if (event->body.failed) return;
  }
  hcen_log_heap_end_sample(import, heap);
  heap->is_open = true;
  heap->open_place = import->place;
  heap->open.time_ns = time_ns;
}

/* One profile has stacks or texts for its bands, never both. */
static bool has_key_count(hcen_import *import, hcen_log_heap *heap,
                          size_t count) {
  if (!heap->bands.series) {
    heap->bands.series = hcen_catalog_find_series(import->catalog, "heap");
  }
  return !heap->bands.series || heap->bands.series->key_count == count;
}

static const hcen_bucket *read_stack(hcen_import *import, hcen_log_heap *heap,
                                     hcen_cursor *body) {
  if (!has_key_count(import, heap, 2)) hcen_cursor_fail(body);
  const hcen_path_node *path = hcen_log_read_stack(import, body);
  if (!path) return NULL;
  if (!heap->bands.series) {
    heap->bands.series = hcen_heap_series(import, path->identity->domain, true);
  }
  hcen_key keys[] = {{.identity = path->identity}, {.path = path}};
  return hcen_import_bucket(import, heap->bands.series, keys);
}

static const hcen_bucket *read_band(hcen_import *import, hcen_log_heap *heap,
                                    hcen_cursor *body) {
  if (!has_key_count(import, heap, 1)) hcen_cursor_fail(body);
  size_t left = body->left;
  const char *text = hcen_cursor_string(body);
  if (body->failed) return NULL;
  return hcen_band(import, &heap->bands, text, left - body->left - 1);
}

static void read_row(hcen_import *import, hcen_log_heap *heap,
                     hcen_log_event *event) {
  if (!heap->is_open) {
    if (!heap->is_skipping) {
      hcen_import_damage(import, "skipped bands that are in no heap sample");
    }
    heap->is_skipping = true;
    return;
  }
  hcen_cursor *body = &event->body;
  hcen_cursor_take(body, 1);
  uint64_t bytes = hcen_cursor_big_endian(body, 8);
  const hcen_bucket *bucket = event->type == HCEN_LOG_SAMPLE_STACK
                                  ? read_stack(import, heap, body)
                                  : read_band(import, heap, body);
  hcen_heap_sample *sample = &heap->open;
  if (sample->row_count == HCEN_MAX_IDENTITIES) {
    hcen_import_fail(import, HCEN_ERROR_LIMIT,
                     "a heap sample passes the limit of %d bands",
                     HCEN_MAX_IDENTITIES);
  } else if (bucket &&
             hcen_import_allocated(
                 import, HCEN_RESERVE(NULL, sample->rows, sample->capacity,
                                      sample->row_count + 1))) {
    sample->rows[sample->row_count++] = (hcen_heap_row){bucket, bytes};
  }
}

void hcen_log_heap_read(hcen_import *import, hcen_log_heap *heap,
                        hcen_log_event *event) {
  switch (event->type) {
    case HCEN_LOG_HEAP_PROFILE:
      read_profile(import, heap, &event->body);
      break;
    case HCEN_LOG_SAMPLE_BEGIN:
    case HCEN_LOG_BIOGRAPHY_BEGIN:
      begin_sample(import, heap, event);
      break;
    case HCEN_LOG_SAMPLE_END:
      hcen_log_heap_end_sample(import, heap);
      break;
    default:
      read_row(import, heap, event);
  }
}

void hcen_log_heap_end_sample(hcen_import *import, hcen_log_heap *heap) {
  heap->is_open = heap->is_skipping = false;
  if (heap->open.row_count == 0) return;
  size_t at = heap->waiting_count++;
  for (; at > 0 && heap->waiting[at - 1].time_ns > heap->open.time_ns; at--) {
    heap->waiting[at] = heap->waiting[at - 1];
  }
  heap->waiting[at] = heap->open;
  heap->waiting_rows += heap->open.row_count;
  heap->open = (hcen_heap_sample){0};
  if (heap->waiting_count == HCEN_HEAP_WAITING_SAMPLES ||
      heap->waiting_rows > MOST_WAITING_ROWS) {
    hcen_log_heap_drain(import, heap);
  }
}

void hcen_log_heap_drop_sample(hcen_log_heap *heap) {
  heap->is_open = false;
  heap->is_skipping = true;
  heap->open.row_count = 0;
}

bool hcen_log_heap_drain(hcen_import *import, hcen_log_heap *heap) {
  if (heap->waiting_count == 0) return false;
  hcen_heap_sample sample = heap->waiting[0];
  heap->waiting_rows -= sample.row_count;
  memmove(heap->waiting, heap->waiting + 1,
          --heap->waiting_count * sizeof *heap->waiting);
  for (size_t i = 0; i < sample.row_count; i++) {
    hcen_import_row(import, heap->bands.series, sample.rows[i].bucket,
                    &sample.rows[i].bytes);
  }
  hcen_queue_heap_frame(import, &heap->bands, sample.time_ns);

  /* The next sample takes over the array. */
  free(heap->open.rows);
  heap->open = sample;
  heap->open.row_count = 0;
  return true;
}

void hcen_log_heap_free(hcen_log_heap *heap) {
  free(heap->open.rows);
  for (size_t i = 0; i < heap->waiting_count; i++) free(heap->waiting[i].rows);
}

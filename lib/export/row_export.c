#include "lib/export/row_export.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "lib/base/error.h"
#include "lib/base/memory.h"

enum { WRITE_AT = 1 << 16 };

typedef struct span {
  size_t start, length;
} span;

typedef struct bucket_spans {
  span *of_bucket; /* By index; empty until its first row. */
  size_t capacity;
} bucket_spans;

typedef struct writer {
  const hcen_selection *selection;
  const hcen_row_format *format;
  FILE *file;
  hcen_buffer pending, frame_text, bucket_text;
  bucket_spans series[HCEN_MAX_DECLARATIONS];
} writer;

const char *hcen_row_id(const hcen_series_info *series,
                        const hcen_bucket *bucket) {
  return series->key_count ? bucket->id : series->name;
}

static hcen_status write_pending(writer *state, hcen_error *error) {
  hcen_buffer *pending = &state->pending;
  if (pending->failed) return hcen_fail_memory(error);
  if (pending->length && fwrite(pending->bytes, 1, pending->length,
                                state->file) < pending->length) {
    return hcen_fail_errno(error, errno, "cannot write");
  }
  hcen_buffer_truncate(pending, 0);
  return HCEN_OK;
}

static bool append_bucket(writer *state, const hcen_series_info *series,
                          const hcen_bucket *bucket) {
  bucket_spans *spans = &state->series[series->index];
  hcen_buffer *text = &state->bucket_text;
  if (!HCEN_RESERVE(NULL, spans->of_bucket, spans->capacity,
                    bucket->index + 1)) {
    return false;
  }
  span *known = &spans->of_bucket[bucket->index];
  if (!known->length) {
    known->start = text->length;
    state->format->bucket(text, series, bucket);
    known->length = text->length - known->start;
  }
  if (text->failed) return false;
  hcen_buffer_append(&state->pending, text->bytes + known->start,
                     known->length);
  return true;
}

static bool is_selected(const hcen_selection *selection,
                        const hcen_frame *frame) {
  return hcen_in_window(selection, frame->time_ns) &&
         (!selection->series ||
          strcmp(selection->series, frame->series->name) == 0);
}

static hcen_status write_frame(void *context, const hcen_event *event,
                               hcen_error *error) {
  writer *state = context;
  const hcen_frame *frame = event->frame;
  if (event->kind != HCEN_EVENT_FRAME ||
      !is_selected(state->selection, frame)) {
    return HCEN_OK;
  }
  hcen_buffer *start = &state->frame_text;
  hcen_buffer_truncate(start, 0);
  state->format->frame(start, frame);
  hcen_status status = HCEN_OK;
  for (size_t row = 0; status == HCEN_OK && row < frame->row_count; row++) {
    hcen_buffer_append(&state->pending, start->bytes, start->length);
    if (start->failed ||
        !append_bucket(state, frame->series, frame->buckets[row])) {
      return hcen_fail_memory(error);
    }
    state->format->rest(state->format->context, &state->pending, frame, row);
    if (state->pending.length >= WRITE_AT) status = write_pending(state, error);
  }
  return status;
}

static void free_writer(writer *state) {
  for (size_t i = 0; i < HCEN_COUNT_OF(state->series); i++) {
    free(state->series[i].of_bucket);
  }
  hcen_buffer_free(&state->pending);
  hcen_buffer_free(&state->frame_text);
  hcen_buffer_free(&state->bucket_text);
}

hcen_status hcen_export_rows(hcen_profile *profile,
                             const hcen_selection *selection,
                             const hcen_row_format *format, FILE *out,
                             hcen_error *error) {
  hcen_status status = hcen_profile_scan(profile, error);
  if (status != HCEN_OK) return status;
  if (selection->series &&
      !hcen_catalog_find_series(hcen_profile_catalog(profile),
                                selection->series)) {
    return hcen_refuse_selection(profile, selection, error);
  }
  writer state = {.selection = selection, .format = format, .file = out};
  if (format->header) format->header(format->context, &state.pending);
  status = hcen_profile_read(profile, write_frame, &state, error);
  if (status == HCEN_OK) status = write_pending(&state, error);
  free_writer(&state);
  return status;
}

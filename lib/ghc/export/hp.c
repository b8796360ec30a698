/* The heap series as a .hp file, for hp2ps and its relatives. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "lib/base/error.h"
#include "lib/export/export.h"
#include "lib/ghc/export/band_labels.h"
#include "lib/text/escape.h"

enum { NS_PER_SECOND = 1000000000 };

typedef struct hp_export {
  FILE *out;
  hcen_heap_bands heap;
  hcen_buffer text;
  uint64_t latest_ns;
} hp_export;

static void append_timed(hcen_buffer *text, const char *keyword,
                         uint64_t time_ns) {
  hcen_buffer_printf(text, "%s %" PRIu64 ".%09" PRIu64 "\n", keyword,
                     time_ns / NS_PER_SECOND, time_ns % NS_PER_SECOND);
}

static void append_empty_sample(hcen_buffer *text, uint64_t time_ns) {
  append_timed(text, "BEGIN_SAMPLE", time_ns);
  append_timed(text, "END_SAMPLE", time_ns);
}

static void append_quoted(hcen_buffer *text, const char *keyword,
                          const char *value) {
  hcen_buffer escaped = {0};
  hcen_append_escaped(&escaped, value);
  hcen_buffer_printf(text, "%s \"", keyword);
  for (const char *at = hcen_buffer_text(&escaped); *at; at++) {
    hcen_buffer_append(text, at, 1);
    if (*at == '"') hcen_buffer_append(text, at, 1);
  }
  hcen_buffer_append_text(text, "\"\n");
  text->failed |= escaped.failed;
  hcen_buffer_free(&escaped);
}

static void append_header(hcen_buffer *text, const hcen_profile *profile) {
  const char *job = hcen_profile_note(profile, "job");
  const char *date = hcen_profile_note(profile, "date");
  append_quoted(text, "JOB", job ? job : hcen_profile_name(profile));
  append_quoted(text, "DATE", date ? date : "");
  append_quoted(text, "SAMPLE_UNIT", "seconds");
  append_quoted(text, "VALUE_UNIT", "bytes");
  append_empty_sample(text, 0);
}

/* A large export is mostly these, and printf would take most of its time. */
static void append_size(hcen_buffer *text, uint64_t bytes) {
  char digits[24];
  char *start = digits + sizeof digits;
  *--start = '\n';
  do {
    *--start = (char)('0' + bytes % 10);
  } while ((bytes /= 10) > 0);
  *--start = '\t';
  hcen_buffer_append(text, start, (size_t)(digits + sizeof digits - start));
}

static void append_sample(hp_export *export, const hcen_frame *frame) {
  /* hp2ps refuses a file whose times go backwards. */
  if (frame->time_ns > export->latest_ns) export->latest_ns = frame->time_ns;
  append_timed(&export->text, "BEGIN_SAMPLE", export->latest_ns);
  for (size_t row = 0; row < frame->row_count; row++) {
    hcen_buffer_append_text(&export->text,
                            export->heap.labels[frame->buckets[row]->index]);
    append_size(&export->text, hcen_band_bytes(&export->heap, frame, row));
  }
  append_timed(&export->text, "END_SAMPLE", export->latest_ns);
}

static hcen_status drain(hp_export *export, hcen_error *error) {
  if (export->text.failed) return hcen_fail_memory(error);
  fwrite(export->text.bytes, 1, export->text.length, export->out);
  hcen_buffer_truncate(&export->text, 0);
  return HCEN_OK;
}

static hcen_status write_event(void *context, const hcen_event *event,
                               hcen_error *error) {
  hp_export *export = context;
  if (event->kind == HCEN_EVENT_MARKER) {
    append_timed(&export->text, "MARK", event->time_ns);
  } else if (event->kind == HCEN_EVENT_FRAME &&
             event->frame->series == export->heap.series) {
    append_sample(export, event->frame);
  } else {
    return HCEN_OK;
  }
  return drain(export, error);
}

static hcen_status write_samples(hp_export *export, hcen_profile *profile,
                                 hcen_error *error) {
  if (!export->heap.series) {
    hcen_profile_warn(profile,
                      "there is no heap series, so the .hp file has no bands");
  }
  append_header(&export->text, profile);
  hcen_status status = hcen_profile_read(profile, write_event, export, error);
  if (status != HCEN_OK) return status;
  /* A killed run must not come to look finished. */
  if (!hcen_profile_stops_early(profile)) {
    append_empty_sample(&export->text, export->latest_ns);
  }
  return drain(export, error);
}

static hcen_status write_hp(hcen_profile *profile,
                            const hcen_selection *selection, FILE *out,
                            hcen_error *error) {
  (void)selection;
  hcen_status status = hcen_profile_scan(profile, error);
  if (status != HCEN_OK) return status;
  hp_export export = {.out = out,
                      .heap = hcen_find_heap(hcen_profile_catalog(profile))};
  status = hcen_label_bands(&export.heap, HCEN_LABELS_FOR_HP)
               ? write_samples(&export, profile, error)
               : hcen_fail_memory(error);
  hcen_free_labels(&export.heap);
  hcen_buffer_free(&export.text);
  return status;
}

const hcen_exporter hcen_hp_exporter = {
    .name = "hp", .binary = false, .write = write_hp};

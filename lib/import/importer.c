#include "lib/import/importer.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "lib/base/error.h"
#include "lib/base/memory.h"

HCEN_PRINTF(4, 0)
static void compose(const hcen_import *import, hcen_error *message,
                    hcen_status status, const char *format, va_list arguments) {
  hcen_error cause;
  hcen_vfail(&cause, status, format, arguments);
  if (import->place_unit) {
    hcen_fail(message, status, "%.200s: %s %" PRIu64 ": %s", import->name,
              import->place_unit, import->place, cause.message);
  } else {
    hcen_fail(message, status, "%.200s: %s", import->name, cause.message);
  }
}

void hcen_import_fail(hcen_import *import, hcen_status status,
                      const char *format, ...) {
  if (hcen_import_failed(import)) return;
  va_list arguments;
  va_start(arguments, format);
  compose(import, &import->failure, status, format, arguments);
  va_end(arguments);
}

HCEN_PRINTF(3, 0)
static void report(hcen_import *import, hcen_event_kind kind,
                   const char *format, va_list arguments) {
  hcen_error report;
  compose(import, &report, HCEN_OK, format, arguments);
  hcen_import_text(import, kind, 0, report.message, strlen(report.message));
}

void hcen_import_damage(hcen_import *import, const char *format, ...) {
  if (++import->damage_count > HCEN_IMPORT_MAX_REPORTS) return;
  va_list arguments;
  va_start(arguments, format);
  report(import, HCEN_EVENT_DAMAGE, format, arguments);
  va_end(arguments);
}

void hcen_import_warn(hcen_import *import, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  report(import, HCEN_EVENT_WARNING, format, arguments);
  va_end(arguments);
}

bool hcen_import_catalogued(hcen_import *import, bool succeeded) {
  if (!succeeded) {
    const hcen_error *error = hcen_catalog_error(import->catalog);
    hcen_import_fail(import, error->status, "%s", error->message);
  }
  return succeeded;
}

bool hcen_import_check(hcen_import *import, hcen_status status,
                       const hcen_error *error) {
  if (status != HCEN_OK) hcen_import_fail(import, status, "%s", error->message);
  return status == HCEN_OK;
}

/* The event's text is what `texts` holds from `start` on. */
static void enqueue(hcen_import *import, hcen_event event, size_t start) {
  hcen_buffer *texts = &import->texts;
  if (texts->length - start > HCEN_MAX_TEXT) {
    texts->length = start + HCEN_MAX_TEXT;
  }
  hcen_buffer_append(texts, "", 1);
  bool room = !texts->failed &&
              HCEN_RESERVE(NULL, import->queue, import->queue_capacity,
                           import->queued + 1);
  if (hcen_import_allocated(import, room)) {
    import->queue[import->queued++] = (hcen_queued_event){event, start};
  }
}

void hcen_import_text(hcen_import *import, hcen_event_kind kind,
                      uint64_t time_ns, const void *text, size_t length) {
  size_t start = import->texts.length;
  for (const char *at = text; length > 0;) {
    size_t run = strnlen(at, length);
    hcen_buffer_append(&import->texts, at, run);
    if (run == length) break;
    hcen_buffer_append_text(&import->texts, "\\x00");
    at += run + 1;
    length -= run + 1;
  }
  enqueue(import, (hcen_event){.kind = kind, .time_ns = time_ns}, start);
}

void hcen_import_note(hcen_import *import, const char *key, const char *text,
                      size_t length) {
  size_t start = import->texts.length;
  hcen_buffer_append(&import->texts, text, length);
  enqueue(import, (hcen_event){.kind = HCEN_EVENT_NOTE, .key = key}, start);
}

void hcen_import_number_note(hcen_import *import, const char *key,
                             uint64_t value) {
  char digits[24];
  snprintf(digits, sizeof digits, "%" PRIu64, value);
  hcen_import_note(import, key, digits, strlen(digits));
}

static const void *added(hcen_import *import, const void *entry) {
  hcen_import_catalogued(import, entry != NULL);
  return entry;
}

const hcen_domain_info *hcen_import_domain(hcen_import *import,
                                           const char *name, bool addresses) {
  return added(import, hcen_catalog_domain(import->catalog, name, addresses));
}

const hcen_series_info *hcen_import_series(hcen_import *import,
                                           hcen_series_info shape) {
  if (hcen_import_failed(import)) return NULL;
  return added(import, hcen_catalog_series(import->catalog, &shape));
}

const hcen_identity *hcen_import_identity(hcen_import *import,
                                          const hcen_domain_info *domain,
                                          uint64_t value) {
  if (!domain) return NULL;
  const hcen_identity *identity =
      added(import, hcen_catalog_identity(import->catalog, domain, value, 0));
  if (identity && identity->index >= HCEN_IMPORT_MAX_NAMES) {
    hcen_import_fail(import, HCEN_ERROR_LIMIT,
                     "the profile passes the limit of %d distinct names",
                     HCEN_IMPORT_MAX_NAMES);
    return NULL;
  }
  return identity;
}

const hcen_path_node *hcen_import_path(hcen_import *import,
                                       const hcen_path_node *parent,
                                       const hcen_identity *identity) {
  if (hcen_import_failed(import)) return NULL;
  return added(import, hcen_catalog_path(import->catalog, parent, identity));
}

const hcen_bucket *hcen_import_bucket(hcen_import *import,
                                      const hcen_series_info *series,
                                      const hcen_key *keys) {
  if (hcen_import_failed(import)) return NULL;
  return added(import, hcen_catalog_bucket(import->catalog, series, keys));
}

void hcen_import_field(hcen_import *import, const hcen_identity *identity,
                       const char *key, const char *value, size_t length) {
  if (!identity || length == 0) return;
  hcen_import_catalogued(
      import,
      hcen_catalog_set_field(import->catalog, identity, key, value, length));
}

void hcen_import_text_field(hcen_import *import, const hcen_identity *identity,
                            const char *key, const char *value) {
  if (value) hcen_import_field(import, identity, key, value, strlen(value));
}

void hcen_import_number_field(hcen_import *import,
                              const hcen_identity *identity, const char *key,
                              uint64_t value) {
  char digits[24];
  snprintf(digits, sizeof digits, "%" PRIu64, value);
  hcen_import_text_field(import, identity, key, digits);
}

void hcen_import_frame(hcen_import *import, const hcen_series_info *series,
                       uint64_t time_ns, unsigned flags) {
  if (!series || hcen_import_failed(import) ||
      hcen_catalog_row_count(series) == 0) {
    return;
  }
  hcen_frame *frame =
      hcen_catalog_finish_frame(import->catalog, series, time_ns);
  frame->flags = flags;
  import->frame_count += series->key_count > 0;
  enqueue(import,
          (hcen_event){
              .kind = HCEN_EVENT_FRAME, .frame = frame, .time_ns = time_ns},
          import->texts.length);
}

const hcen_series_info *hcen_import_stacks_series(hcen_import *import) {
  static const hcen_key_info KEY = {"stack", NULL};
  static const hcen_value_column VALUE = {"samples", "count", HCEN_DELTA};
  return hcen_import_series(import, (hcen_series_info){.name = "stacks",
                                                       .keys = &KEY,
                                                       .key_count = 1,
                                                       .values = &VALUE,
                                                       .value_count = 1});
}

#include "lib/ghc/import/eventlog_ticky.h"

#include <stdio.h>

#include "lib/ghc/import/bands.h"

/* Without event 212, a pause this long parts two samples. */
enum { SAMPLE_GAP_NS = 1000000 };

static const char COUNTERS[] = "counter";

static const hcen_identity *read_counter(hcen_import *import, uint64_t number) {
  return hcen_import_identity(
      import, hcen_import_domain(import, COUNTERS, false), number);
}

/* GHC writes one flat object, without spaces; the strings that we take from it
 * are words and kind letters, which need no escapes. */
static void copy_json_string(hcen_import *import, const hcen_identity *counter,
                             const char *json, const char *member,
                             const char *key) {
  char pattern[16];
  snprintf(pattern, sizeof pattern, "\"%s\"", member);
  const char *at = strstr(json, pattern);
  if (!at) return;
  at += strlen(pattern);
  at += strspn(at, ": ");
  if (*at++ == '"') {
    hcen_import_field(import, counter, key, at, strcspn(at, "\""));
  }
}

static void read_definition(hcen_import *import, hcen_cursor *body) {
  uint64_t number = hcen_cursor_big_endian(body, 8);
  uint64_t arity = hcen_cursor_big_endian(body, 2);
  const char *argument_kinds = hcen_cursor_string(body);
  const char *name = hcen_cursor_string(body);
  if (body->failed || import->provenance_done) return;
  const hcen_identity *counter = read_counter(import, number);
  if (!counter) return;
  hcen_import_text_field(import, counter, "name", name);
  hcen_import_number_field(import, counter, "arity", arity);
  hcen_import_text_field(import, counter, "argument_kinds", argument_kinds);
  hcen_catalog_set_lookup(import->catalog, counter, HCEN_FOUND);

  /* Only later versions have the rest. */
  hcen_cursor rest = *body;
  uint64_t address = hcen_cursor_big_endian(&rest, 8);
  const char *json = hcen_cursor_string(&rest);
  copy_json_string(import, counter, json, "type", "counter_type");
  copy_json_string(import, counter, json, "subTy", "counter_subtype");
  copy_json_string(import, counter, json, "args", "argument_kinds");
  copy_json_string(import, counter, json, "fvs", "free_variable_kinds");
  const hcen_identity *table =
      address ? hcen_import_identity(import, hcen_info_table_domain(import),
                                     address)
              : NULL;
  if (table) hcen_import_text_field(import, counter, "info_table", table->id);
}

static const hcen_series_info *ticky_series(hcen_import *import,
                                            const hcen_domain_info *domain) {
  static const hcen_value_column VALUES[] = {
      {"entries", "count", HCEN_DELTA},
      {"allocated_bytes", "bytes", HCEN_DELTA},
      {"closure_bytes", "bytes", HCEN_DELTA}};
  return hcen_import_series(
      import, (hcen_series_info){.name = "ticky",
                                 .keys = &(hcen_key_info){"counter", domain},
                                 .key_count = 1,
                                 .values = VALUES,
                                 .value_count = HCEN_COUNT_OF(VALUES)});
}

static void add_waiting_row(hcen_import *import, hcen_log_ticky *ticky) {
  hcen_import_row(import, ticky->series, ticky->next_bucket,
                  ticky->next_values);
  ticky->next_bucket = NULL;
}

static void begin_frame(hcen_import *import, hcen_log_ticky *ticky,
                        uint64_t time_ns) {
  add_waiting_row(import, ticky);
  hcen_import_frame(import, ticky->series, ticky->frame_ns, 0);
  if (time_ns > ticky->frame_ns) ticky->frame_ns = time_ns;
}

static void read_sample(hcen_import *import, hcen_log_ticky *ticky,
                        hcen_log_event *event) {
  add_waiting_row(import, ticky);
  uint64_t number = hcen_cursor_big_endian(&event->body, 8);
  for (size_t i = 0; i < HCEN_COUNT_OF(ticky->next_values); i++) {
    ticky->next_values[i] = hcen_cursor_big_endian(&event->body, 8);
  }
  if (event->body.failed) return;
  if (!ticky->samples_have_begin &&
      (!ticky->series || event->time_ns > ticky->last_row_ns + SAMPLE_GAP_NS)) {
    begin_frame(import, ticky, event->time_ns);
  }
  ticky->last_row_ns = event->time_ns;

  hcen_key key = {.identity = read_counter(import, number)};
  if (!key.identity) return;
  if (!ticky->series) {
    ticky->series = ticky_series(import, key.identity->domain);
  }
  ticky->next_bucket = hcen_import_bucket(import, ticky->series, &key);
}

void hcen_log_ticky_read(hcen_import *import, hcen_log_ticky *ticky,
                         hcen_log_event *event) {
  if (event->type == HCEN_LOG_TICKY_COUNTER) {
    read_definition(import, &event->body);
  } else if (event->type == HCEN_LOG_TICKY_BEGIN) {
    begin_frame(import, ticky, event->time_ns);
  } else {
    read_sample(import, ticky, event);
  }
}

void hcen_log_ticky_finish(hcen_import *import, hcen_log_ticky *ticky) {
  add_waiting_row(import, ticky);
  hcen_import_frame(import, ticky->series, ticky->frame_ns,
                    import->finished ? 0 : HCEN_FRAME_INCOMPLETE);
}

void hcen_log_ticky_describe(hcen_import *import) {
  for (size_t i = 0; i < hcen_catalog_identity_count(import->catalog); i++) {
    const hcen_identity *counter = hcen_catalog_identity_at(import->catalog, i);
    const char *id = hcen_identity_field(counter, "info_table");
    uint64_t address = 0;
    if (!id || !hcen_parse_band_address(id, &address)) continue;
    const hcen_identity *table =
        hcen_import_identity(import, hcen_info_table_domain(import), address);
    for (size_t f = 0; table && f < table->field_count; f++) {
      const hcen_field *field = &table->fields[f];
      if (strcmp(field->key, "name") != 0) {
        hcen_import_text_field(import, counter, field->key, field->value);
      }
    }
  }
}

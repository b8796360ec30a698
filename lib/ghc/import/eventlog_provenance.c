#include "lib/ghc/import/eventlog_provenance.h"

#include <stdlib.h>

#include "heapcensus/ghc_names.h"
#include "lib/ghc/import/bands.h"

/* Entries are kept as a 16-bit length and the event's body. */
enum { LENGTH_SIZE = 2, BATCH_SIZE = 1 << 18 };

typedef struct provenance_entry {
  uint64_t address;
  const char *table, *closure_type, *type, *label, *module, *span;
} provenance_entry;

typedef struct table_list {
  const hcen_identity **tables; /* By address. */
  size_t count;
} table_list;

static provenance_entry parse_entry(hcen_cursor *body) {
  provenance_entry entry;
  entry.address = hcen_cursor_big_endian(body, 8);
  entry.table = hcen_cursor_string(body);
  entry.closure_type = hcen_cursor_string(body);
  entry.type = hcen_cursor_string(body);
  entry.label = hcen_cursor_string(body);
  entry.module = hcen_cursor_string(body);
  entry.span = hcen_cursor_string(body);
  return entry;
}

void hcen_log_provenance_read(hcen_import *import, hcen_scratch *entries,
                              hcen_cursor *body) {
  hcen_cursor whole = *body;
  parse_entry(body);
  if (body->failed || import->provenance_done) return;
  size_t size = whole.left - body->left;
  uint8_t length[LENGTH_SIZE] = {(uint8_t)(size >> 8), (uint8_t)size};
  hcen_error error;
  hcen_status status =
      hcen_scratch_append(entries, length, sizeof length, &error);
  if (status == HCEN_OK) {
    status = hcen_scratch_append(entries, whole.at, size, &error);
  }
  hcen_import_check(import, status, &error);
}

void hcen_set_source_span(hcen_import *import, const hcen_identity *identity,
                          const char *text) {
  hcen_ghc_span span;
  if (!hcen_ghc_parse_span(text, &span)) return;
  hcen_import_field(import, identity, "file", text, span.file_length);
  hcen_import_number_field(import, identity, "line", span.line);
  if (span.column == 0) return; /* Our export of a line without a column. */
  hcen_import_number_field(import, identity, "column", span.column);
  hcen_import_number_field(import, identity, "end_line", span.end_line);
  hcen_import_number_field(import, identity, "end_column", span.end_column);
}

/* A number that we do not know is kept as it is. */
static const char *closure_type_name(const char *text) {
  char *end = NULL;
  uint64_t number = strtoull(text, &end, 10);
  if (*end) return text;
  const char *name = hcen_ghc_closure_type_name(number);
  return name || number == 0 ? name : text;
}

static void describe(hcen_import *import, const hcen_identity *table,
                     const provenance_entry *entry) {
  char name[HCEN_GHC_NAME_SIZE];
  hcen_ghc_table_name(entry->table, entry->module, entry->label, name,
                      sizeof name);
  hcen_import_text_field(import, table, "name", name);
  hcen_import_text_field(import, table, "table", entry->table);
  hcen_import_text_field(import, table, "kind",
                         closure_type_name(entry->closure_type));
  hcen_import_text_field(import, table, "type", entry->type);
  hcen_import_text_field(import, table, "label", entry->label);
  hcen_import_text_field(import, table, "module", entry->module);
  hcen_set_source_span(import, table, entry->span);
  hcen_catalog_set_lookup(import->catalog, table, HCEN_FOUND);
}

static int compare_addresses(const void *a, const void *b) {
  uint64_t left = (*(const hcen_identity *const *)a)->value;
  uint64_t right = (*(const hcen_identity *const *)b)->value;
  return (left > right) - (left < right);
}

static table_list list_tables(hcen_import *import) {
  size_t count = hcen_catalog_identity_count(import->catalog);
  table_list list = {calloc(count + 1, sizeof *list.tables), 0};
  if (!hcen_import_allocated(import, list.tables != NULL)) return list;
  for (size_t i = 0; i < count; i++) {
    const hcen_identity *table = hcen_catalog_identity_at(import->catalog, i);
    if (hcen_is_info_table(table)) list.tables[list.count++] = table;
  }
  qsort(list.tables, list.count, sizeof *list.tables, compare_addresses);
  return list;
}

/* Returns how many bytes of the batch were whole entries. */
static size_t apply_batch(hcen_import *import, const table_list *list,
                          const uint8_t *bytes, size_t length) {
  hcen_cursor batch = hcen_cursor_over(bytes, length);
  for (;;) {
    size_t used = length - batch.left;
    size_t size = (size_t)hcen_cursor_big_endian(&batch, LENGTH_SIZE);
    hcen_cursor body = hcen_cursor_over(hcen_cursor_take(&batch, size), size);
    if (batch.failed) return used;
    provenance_entry entry = parse_entry(&body);
    const hcen_identity *wanted = &(hcen_identity){.value = entry.address};
    const hcen_identity **table = bsearch(&wanted, list->tables, list->count,
                                          sizeof wanted, compare_addresses);
    /* Of two entries for one table, mixing fields would be worst. */
    if (table && (*table)->lookup != HCEN_FOUND) {
      describe(import, *table, &entry);
    }
  }
}

static void apply_entries(hcen_import *import, const hcen_scratch *entries) {
  table_list list = list_tables(import);
  uint64_t total = list.count > 0 ? hcen_scratch_length(entries) : 0;
  uint8_t *batch = malloc(total < BATCH_SIZE ? (size_t)total + 1 : BATCH_SIZE);
  hcen_import_allocated(import, batch != NULL);
  for (uint64_t done = 0; done < total && !hcen_import_failed(import);) {
    size_t length =
        total - done < BATCH_SIZE ? (size_t)(total - done) : BATCH_SIZE;
    hcen_error error;
    hcen_status status =
        hcen_scratch_read(entries, done, batch, length, &error);
    if (hcen_import_check(import, status, &error)) {
      done += apply_batch(import, &list, batch, length);
    }
  }
  free(batch);
  free(list.tables);
}

static void add_wanted_table(hcen_import *import) {
  const char *id = import->wanted_id;
  if (!id || id[0] != '0' || (id[1] != 'x' && id[1] != 'X')) return;
  char *end = NULL;
  uint64_t address = strtoull(id, &end, 16);
  if (!*end) {
    hcen_import_identity(import, hcen_info_table_domain(import), address);
  }
}

/* A domain has a map if the log has any entry for it. */
static void mark_missing(hcen_import *import, bool has_table_map) {
  hcen_catalog *catalog = import->catalog;
  size_t count = hcen_catalog_identity_count(catalog);
  bool has_map[HCEN_MAX_DECLARATIONS] = {0};
  for (size_t i = 0; i < count; i++) {
    const hcen_identity *identity = hcen_catalog_identity_at(catalog, i);
    if (identity->domain && (identity->lookup == HCEN_FOUND ||
                             (has_table_map && hcen_is_info_table(identity)))) {
      has_map[identity->domain->index] = true;
    }
  }
  for (size_t i = 0; i < count; i++) {
    const hcen_identity *identity = hcen_catalog_identity_at(catalog, i);
    if (identity->domain && identity->lookup != HCEN_FOUND &&
        has_map[identity->domain->index]) {
      hcen_catalog_set_lookup(catalog, identity, HCEN_MISSING);
    }
  }
}

void hcen_log_provenance_apply(hcen_import *import,
                               const hcen_scratch *entries) {
  bool has_table_map = hcen_scratch_length(entries) > 0;
  if (has_table_map) {
    add_wanted_table(import);
    apply_entries(import, entries);
  }
  mark_missing(import, has_table_map);
}

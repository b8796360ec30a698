#include "lib/ghc/export/band_labels.h"

#include <stdlib.h>
#include <string.h>

#include "lib/profile/naming.h"
#include "lib/profile/snapshot.h"
#include "lib/read/hash_table.h"
#include "lib/text/escape.h"

/* Escaped, this still fits hp2ps's buffer of 5,000 bytes. */
enum { LONGEST_LABEL = 1000 };

struct hcen_label {
  UT_hash_handle hh;
  size_t wanted_by; /* How many buckets have this as their plain label. */
  size_t taken;     /* How many have been given it, or it with a number. */
  char text[];
};

typedef struct labeller {
  hcen_heap_bands *heap;
  hcen_label_style style;
  hcen_buffer raw;
  hcen_buffer label;
} labeller;

hcen_heap_bands hcen_find_heap(const hcen_catalog *catalog) {
  const hcen_series_info *series = hcen_catalog_find_series(catalog, "heap");
  return (hcen_heap_bands){
      .series = series, .bytes_column = series ? hcen_main_value(series) : 0};
}

static void append_name(hcen_buffer *raw, const hcen_series_info *series,
                        const hcen_bucket *bucket) {
  hcen_buffer_append_text(raw, hcen_bucket_name(series, bucket));
  const hcen_path_node *node = bucket->path;
  if (node && node->identity == bucket->identity) node = node->parent;
  for (; node && raw->length < LONGEST_LABEL; node = node->parent) {
    hcen_buffer_printf(raw, "/%s", hcen_identity_name(node->identity));
  }
}

static bool confuses_hp2ps(const char *text) {
  static const char *const KEYWORDS[] = {
      "",           "JOB",        "DATE",         "MARK",
      "VALUE_UNIT", "END_SAMPLE", "BEGIN_SAMPLE", "SAMPLE_UNIT"};
  for (size_t i = 0; i < HCEN_COUNT_OF(KEYWORDS); i++) {
    if (strcmp(text, KEYWORDS[i]) == 0) return true;
  }
  return *text == '"';
}

static void compose(labeller *state, const hcen_bucket *bucket,
                    bool with_location) {
  hcen_buffer *raw = &state->raw;
  hcen_buffer *label = &state->label;
  hcen_buffer_truncate(raw, 0);
  hcen_buffer_truncate(label, 0);
  append_name(raw, state->heap->series, bucket);
  if (with_location && hcen_identity_field(bucket->identity, "file")) {
    hcen_buffer_append_text(raw, "@");
    hcen_append_location(raw, bucket->identity);
  }
  if (raw->length > LONGEST_LABEL) raw->length = LONGEST_LABEL;

  const char *text = hcen_buffer_text(raw);
  if (state->style == HCEN_LABELS_FOR_EVENTLOG) {
    hcen_append_valid_utf8(label, text);
  } else {
    if (confuses_hp2ps(text)) hcen_buffer_append_text(label, "_");
    hcen_append_escaped(label, text);
    for (size_t i = 0; i < label->length; i++) {
      if (label->bytes[i] == ' ') label->bytes[i] = '_';
    }
  }
  label->failed |= raw->failed;
}

/* The entry for the label that was composed last; NULL without memory. */
static hcen_label *intern(labeller *state) {
  const char *text = hcen_buffer_text(&state->label);
  unsigned length = (unsigned)state->label.length;
  if (state->label.failed) return NULL;
  hcen_label *entry = NULL;
  HASH_FIND(hh, state->heap->table, text, length, entry);
  if (entry) return entry;
  entry = calloc(1, sizeof *entry + length + 1);
  if (!entry) return NULL;
  memcpy(entry->text, text, length);
  HASH_ADD_KEYPTR(hh, state->heap->table, entry->text, length, entry);
  if (entry->hh.tbl) return entry;
  free(entry);
  return NULL;
}

static const char *unique_label(labeller *state, const hcen_bucket *bucket) {
  compose(state, bucket, false);
  hcen_label *entry = intern(state);
  if (entry && entry->wanted_by > 1) {
    compose(state, bucket, true);
    entry = intern(state);
  }
  while (entry && entry->taken++ > 0) {
    hcen_buffer_printf(&state->label, "#%zu", entry->taken);
    entry = intern(state);
  }
  return entry ? entry->text : NULL;
}

bool hcen_label_bands(hcen_heap_bands *heap, hcen_label_style style) {
  size_t count = heap->series ? hcen_catalog_bucket_count(heap->series) : 0;
  labeller state = {.heap = heap, .style = style};
  heap->labels = calloc(count + 1, sizeof *heap->labels);
  bool made = heap->labels != NULL;
  for (size_t i = 0; made && i < count; i++) {
    compose(&state, hcen_catalog_bucket_at(heap->series, i), false);
    hcen_label *entry = intern(&state);
    made = entry != NULL;
    if (made) entry->wanted_by++;
  }
  for (size_t i = 0; made && i < count; i++) {
    heap->labels[i] =
        unique_label(&state, hcen_catalog_bucket_at(heap->series, i));
    made = heap->labels[i] != NULL;
  }
  hcen_buffer_free(&state.raw);
  hcen_buffer_free(&state.label);
  return made;
}

void hcen_free_labels(hcen_heap_bands *heap) {
  hcen_label *entry = heap->table;
  HASH_CLEAR(hh, heap->table);
  while (entry) {
    hcen_label *next = entry->hh.next;
    free(entry);
    entry = next;
  }
  free(heap->labels);
}

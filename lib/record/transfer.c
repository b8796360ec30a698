#include "lib/record/transfer.h"

#include <string.h>

#include "lib/base/cursor.h"
#include "lib/base/memory.h"
#include "lib/record/declarations.h"
#include "lib/record/names.h"
#include "lib/record/provenance.h"
#include "lib/record/queue.h"

hcen_parting hcen_parting_of(const hcen_recorder *recorder) {
  const hcen_dictionary *dictionary = &recorder->writer.dictionary;
  return (hcen_parting){
      .series = dictionary->series_count,
      .identities = dictionary->identity_count + recorder->newcomer_count,
      .paths = dictionary->path_count,
      .newcomers = recorder->newcomer_count};
}

/* ---- In the clone ---- */

void hcen_transfer_begin(hcen_recorder *recorder) {
  recorder->is_clone = true;
  recorder->config.report = NULL;
  hcen_buffer_truncate(&recorder->queue, 0);
}

static void pack_series(const hcen_dictionary *dictionary, size_t first,
                        hcen_buffer *out) {
  hcen_buffer_append_varint(out, dictionary->series_count - first);
  for (size_t i = first; i < dictionary->series_count; i++) {
    const hcen_definition *record = &dictionary->series[i].record;
    hcen_buffer_append(out, dictionary->payloads.bytes + record->offset,
                       record->length);
  }
}

/* A description is its length, which may be zero, and then what
 * `descriptions` holds. */
static void pack_identities(hcen_recorder *recorder, size_t first,
                            bool describes, hcen_buffer *out) {
  hcen_provenance provenance = {.fields.text.allocator = out->allocator};
  const hcen_fields *fields = &provenance.fields;
  hcen_buffer_append_varint(out, recorder->newcomer_count - first);
  recorder->writing = true;
  for (size_t i = first; i < recorder->newcomer_count; i++) {
    const hcen_newcomer *newcomer = &recorder->newcomers[i];
    hcen_buffer_append_varint(out, newcomer->domain->number);
    hcen_buffer_append_varint(out, newcomer->value);
    if (!describes && hcen_newcomer_needs_host(newcomer)) {
      hcen_buffer_append_varint(out, 0);
      continue;
    }
    hcen_lookup lookup = hcen_describe_newcomer(newcomer, &provenance);
    uint8_t head[] = {(uint8_t)lookup, (uint8_t)fields->count};
    hcen_buffer_append_varint(out, sizeof head + fields->text.length);
    hcen_buffer_append(out, head, sizeof head);
    hcen_buffer_append(out, fields->text.bytes, fields->text.length);
    if (fields->text.failed) out->failed = true;
  }
  recorder->writing = false;
  hcen_buffer_free(&provenance.fields.text);
}

static void pack_paths(const hcen_dictionary *dictionary, size_t first,
                       hcen_buffer *out) {
  hcen_buffer_append_varint(out, dictionary->path_count - first);
  for (size_t i = first; i < dictionary->path_count; i++) {
    hcen_buffer_append_varint(out, dictionary->paths[i].parent);
    hcen_buffer_append_varint(out, dictionary->paths[i].identity);
  }
  for (size_t i = 0; i < dictionary->path_count; i++) {
    if (!dictionary->paths[i].gaps) continue;
    hcen_buffer_append_varint(out, dictionary->paths[i].gaps);
    hcen_buffer_append_varint(out, HCEN_REF_FIRST + i);
  }
  hcen_buffer_append_varint(out, 0);
}

void hcen_transfer_pack(hcen_recorder *recorder, const hcen_parting *parting,
                        bool describes, hcen_buffer *out) {
  const hcen_dictionary *dictionary = &recorder->writer.dictionary;
  pack_series(dictionary, parting->series, out);
  pack_identities(recorder, parting->newcomers, describes, out);
  pack_paths(dictionary, parting->paths, out);
  hcen_buffer_append(out, recorder->queue.bytes, recorder->queue.length);
}

/* ---- In the parent ---- */

/* Our numbers for those of the clone's from `first` on. */
typedef struct renumbering {
  size_t first;
  uint32_t *numbers;
  size_t count, capacity;
} renumbering;

typedef struct unpacker {
  hcen_recorder *recorder;
  hcen_cursor cursor;
  renumbering series, identities, paths;
} unpacker;

static void add_number(unpacker *from, renumbering *list, uint32_t number) {
  if (HCEN_RESERVE(&from->recorder->config.allocator, list->numbers,
                   list->capacity, list->count + 1)) {
    list->numbers[list->count++] = number;
  } else {
    hcen_recorder_starve(from->recorder);
    hcen_cursor_fail(&from->cursor);
  }
}

static uint32_t take_number(unpacker *from, const renumbering *list) {
  uint64_t number = hcen_cursor_varint(&from->cursor);
  if (number < list->first) return (uint32_t)number;
  if (number - list->first < list->count) {
    return list->numbers[number - list->first];
  }
  hcen_cursor_fail(&from->cursor);
  return 0;
}

static hcen_domain *domain_numbered(unpacker *from, uint64_t number) {
  hcen_domain *domain = from->recorder->last_domain;
  while (domain && domain->number != number) domain = domain->previous;
  if (!domain) hcen_cursor_fail(&from->cursor);
  return domain;
}

static size_t take_count(hcen_cursor *cursor, size_t most) {
  uint64_t count = hcen_cursor_varint(cursor);
  if (count <= most) return (size_t)count;
  hcen_cursor_fail(cursor);
  return 0;
}

static void unpack_series(unpacker *from) {
  hcen_cursor *cursor = &from->cursor;
  hcen_key_column keys[HCEN_MAX_KEY_COLUMNS];
  hcen_value_column values[HCEN_MAX_VALUE_COLUMNS];
  hcen_series_config config = {
      .size = sizeof config, .keys = keys, .values = values};
  hcen_cursor_varint(cursor);
  config.name = hcen_cursor_string(cursor);
  config.key_count = take_count(cursor, HCEN_MAX_KEY_COLUMNS);
  for (size_t i = 0; i < config.key_count; i++) {
    keys[i].name = hcen_cursor_string(cursor);
    uint64_t domain = hcen_cursor_varint(cursor);
    keys[i].domain = domain ? domain_numbered(from, domain - 1) : NULL;
  }
  config.value_count = take_count(cursor, HCEN_MAX_VALUE_COLUMNS);
  for (size_t i = 0; i < config.value_count; i++) {
    values[i].name = hcen_cursor_string(cursor);
    values[i].unit = hcen_cursor_string(cursor);
    values[i].kind = (hcen_value_kind)hcen_cursor_varint(cursor);
  }
  hcen_series *series =
      cursor->failed ? NULL
                     : hcen_find_or_declare_series(from->recorder, &config);
  if (series) {
    add_number(from, &from->series, series->number);
  } else {
    hcen_cursor_fail(cursor);
  }
}

static void unpack_identity(unpacker *from) {
  hcen_recorder *recorder = from->recorder;
  hcen_cursor *cursor = &from->cursor;
  hcen_domain *domain = domain_numbered(from, hcen_cursor_varint(cursor));
  uint64_t value = hcen_cursor_varint(cursor);
  size_t length = take_count(cursor, cursor->left);
  const uint8_t *description = hcen_cursor_take(cursor, length);
  if (cursor->failed) return;
  size_t place = recorder->newcomer_count;
  add_number(from, &from->identities, hcen_identity_number(domain, value));
  if (length == 0 || recorder->newcomer_count == place) return;
  hcen_buffer *kept = &recorder->descriptions;
  size_t offset = kept->length;
  hcen_buffer_append(kept, description, length);
  if (kept->failed) {
    hcen_recorder_starve(recorder);
  } else {
    recorder->newcomers[place].description = offset + 1;
  }
}

static void unpack_path(unpacker *from) {
  uint32_t parent = take_number(from, &from->paths);
  uint32_t identity = take_number(from, &from->identities);
  if (from->cursor.failed) return;
  add_number(from, &from->paths,
             parent == HCEN_REF_OVERFLOW
                 ? parent
                 : hcen_child_path(from->recorder, parent, identity));
}

static void unpack_each(unpacker *from, void (*unpack)(unpacker *)) {
  for (uint64_t left = hcen_cursor_varint(&from->cursor);
       left > 0 && !from->cursor.failed; left--) {
    unpack(from);
  }
}

static void unpack_gaps(unpacker *from) {
  for (uint64_t gaps; (gaps = hcen_cursor_varint(&from->cursor));) {
    hcen_path path = {take_number(from, &from->paths)};
    hcen_path_mark(from->recorder, path, (unsigned)gaps);
  }
}

/* A name that fitted under the memory cap in the clone may not fit here. Such
 * rows are summed in `overflow`; the result says whether this was one. */
static bool unpack_row(unpacker *from, const hcen_series *series,
                       uint64_t *overflow) {
  uint64_t keys[HCEN_MAX_KEY_COLUMNS], values[HCEN_MAX_VALUE_COLUMNS];
  bool overflows = false;
  for (size_t i = 0; i < series->key_count; i++) {
    keys[i] = take_number(
        from, series->key_domains[i] ? &from->identities : &from->paths);
    if (keys[i] == HCEN_REF_OVERFLOW) overflows = true;
  }
  for (size_t i = 0; i < series->value_count; i++) {
    values[i] = hcen_cursor_varint(&from->cursor);
    if (overflows) overflow[i] += values[i];
  }
  if (!overflows) hcen_queue_row(series, keys, values);
  return overflows;
}

static void unpack_frame(unpacker *from) {
  hcen_cursor *cursor = &from->cursor;
  const hcen_series *series =
      hcen_series_numbered(from->recorder, take_number(from, &from->series));
  if (!series) hcen_cursor_fail(cursor);
  if (cursor->failed) return;
  size_t start = hcen_queue_begin_frame(series);
  uint64_t overflow[HCEN_MAX_VALUE_COLUMNS] = {0};
  bool overflowed = false;
  while (hcen_cursor_varint(cursor) == HCEN_QUEUED_ROW) {
    if (unpack_row(from, series, overflow)) overflowed = true;
  }
  hcen_frame_facts facts = hcen_queue_take_facts(cursor);
  if (overflowed) {
    facts.flags |= HCEN_FRAME_OVERFLOWED;
    hcen_queue_special_row(series, HCEN_REF_OVERFLOW, overflow);
  }
  hcen_queue_end_frame(series, start, &facts);
  if (cursor->failed) hcen_buffer_truncate(&from->recorder->queue, start);
}

static void unpack_queue(unpacker *from) {
  hcen_cursor *cursor = &from->cursor;
  while (cursor->left > 0) {
    uint64_t tag = hcen_cursor_varint(cursor);
    if (tag == HCEN_QUEUED_FRAME_START) {
      unpack_frame(from);
    } else if (tag == HCEN_QUEUED_NOTE) {
      const char *key = hcen_cursor_string(cursor);
      hcen_note(from->recorder, key, hcen_cursor_string(cursor));
    } else {
      hcen_cursor_fail(cursor);
    }
  }
}

bool hcen_transfer_unpack(hcen_recorder *recorder, const hcen_parting *parting,
                          const void *bytes, size_t length) {
  if (!hcen_is_recording(recorder)) return false;
  unpacker from = {.recorder = recorder,
                   .cursor = hcen_cursor_over(bytes, length),
                   .series.first = parting->series,
                   .identities.first = HCEN_REF_FIRST + parting->identities,
                   .paths.first = HCEN_REF_FIRST + parting->paths};
  unpack_each(&from, unpack_series);
  unpack_each(&from, unpack_identity);
  unpack_each(&from, unpack_path);
  unpack_gaps(&from);
  unpack_queue(&from);
  renumbering *lists[] = {&from.series, &from.identities, &from.paths};
  for (size_t i = 0; i < HCEN_COUNT_OF(lists); i++) {
    HCEN_RELEASE_ARRAY(&recorder->config.allocator, lists[i]->numbers,
                       lists[i]->capacity);
  }
  return !from.cursor.failed;
}

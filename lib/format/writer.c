#include "lib/format/writer.h"

#include <string.h>

#include "lib/base/error.h"

enum {
  SMALLEST_FULL_SEGMENT = 16 << 10,
  LARGEST_FULL_SEGMENT = 256 << 20,
  /* So that restating adds no more than a seventh to a long file. */
  SEGMENT_BYTES_PER_DEFINITION_BYTE = 8,
  FULL_CHUNK = 64 << 10
};

static void emit_header(hcen_writer *writer, const hcen_header *header) {
  uint8_t bytes[HCEN_HEADER_SIZE];
  hcen_header_encode(header, bytes);
  hcen_buffer_append(&writer->out, bytes, sizeof bytes);
  writer->segment_bytes += sizeof bytes + header->length;
}

static void emit_record(hcen_writer *writer, hcen_record_type type,
                        const uint8_t *payload, size_t length) {
  emit_header(writer,
              &(hcen_header){.type = type,
                             .length = (uint32_t)length,
                             .checksum = hcen_checksum(payload, length)});
  hcen_buffer_append(&writer->out, payload, length);
  if (type <= HCEN_RECORD_PATHS || type == HCEN_RECORD_GAPS) {
    writer->definition_bytes += HCEN_HEADER_SIZE + length;
  }
}

/* Emits the buffer as a record, unless it is empty, and empties it. */
static void emit_buffer(hcen_writer *writer, hcen_record_type type,
                        hcen_buffer *payload) {
  if (payload->failed) writer->starved = true;
  if (payload->length)
    emit_record(writer, type, payload->bytes, payload->length);
  hcen_buffer_truncate(payload, 0);
}

static void start_segment(hcen_writer *writer) {
  writer->segment++;
  writer->segment_bytes = 0;
  writer->definition_bytes = 0;
  emit_header(writer,
              &(hcen_header){.is_sync = true, .version = HCEN_FORMAT_VERSION});
}

static void start_segment_if_full(hcen_writer *writer) {
  uint64_t bytes = writer->segment_bytes;
  if (bytes >= LARGEST_FULL_SEGMENT ||
      (bytes >= SMALLEST_FULL_SEGMENT &&
       bytes >= SEGMENT_BYTES_PER_DEFINITION_BYTE * writer->definition_bytes)) {
    start_segment(writer);
  }
}

void hcen_writer_init(hcen_writer *writer, const hcen_allocator *allocator) {
  hcen_buffer empty = {.allocator = allocator};
  *writer = (hcen_writer){.dictionary.payloads = empty,
                          .out = empty,
                          .payload = empty,
                          .rows = empty,
                          .paths = empty,
                          .gaps = empty,
                          .ancestry = empty};
  start_segment(writer);
}

void hcen_writer_restart(hcen_writer *writer) {
  hcen_buffer_truncate(&writer->out, 0);
  writer->frame_count = 0;
  start_segment(writer);
}

void hcen_writer_free(hcen_writer *writer) {
  hcen_dictionary_free(&writer->dictionary);
  hcen_buffer_free(&writer->out);
  hcen_buffer_free(&writer->payload);
  hcen_buffer_free(&writer->rows);
  hcen_buffer_free(&writer->paths);
  hcen_buffer_free(&writer->gaps);
  hcen_buffer_free(&writer->ancestry);
}

hcen_status hcen_writer_status(const hcen_writer *writer, hcen_error *error) {
  if (writer->starved || writer->out.failed) return hcen_fail_memory(error);
  if (writer->segment_bytes > HCEN_MAX_SEGMENT) {
    return hcen_fail(error, HCEN_ERROR_LIMIT,
                     "a frame and its provenance exceed a segment's 1 GiB");
  }
  return HCEN_OK;
}

static void state_definition(hcen_writer *writer, hcen_record_type type,
                             hcen_definition *definition) {
  if (definition->segment == writer->segment) return;
  definition->segment = writer->segment;
  emit_record(writer, type,
              writer->dictionary.payloads.bytes + definition->offset,
              definition->length);
}

static void state_domain(hcen_writer *writer, uint32_t domain) {
  state_definition(writer, HCEN_RECORD_DOMAIN,
                   &writer->dictionary.domains[domain]);
}

static void state_identity(hcen_writer *writer, uint32_t number) {
  if (number < HCEN_REF_FIRST) return;
  hcen_definition *identity =
      &writer->dictionary.identities[number - HCEN_REF_FIRST];
  state_domain(writer, identity->domain);
  state_definition(writer, HCEN_RECORD_IDENTITY, identity);
}

static hcen_path_definition *path_numbered(hcen_writer *writer,
                                           uint32_t number) {
  return &writer->dictionary.paths[number - HCEN_REF_FIRST];
}

static void emit_paths(hcen_writer *writer) {
  emit_buffer(writer, HCEN_RECORD_PATHS, &writer->paths);
  emit_buffer(writer, HCEN_RECORD_GAPS, &writer->gaps);
}

static void state_gaps(hcen_writer *writer, uint32_t number) {
  hcen_path_definition *path = path_numbered(writer, number);
  if (path->gaps != path->stated_gaps) {
    path->stated_gaps = path->gaps;
    hcen_buffer_append_varint(&writer->gaps, number);
    hcen_buffer_append_varint(&writer->gaps, path->gaps);
  }
  if (writer->paths.length + writer->gaps.length >= FULL_CHUNK) {
    emit_paths(writer);
  }
}

/* A path that this segment has stated may have gained a gap since. */
static void state_new_gaps(hcen_writer *writer) {
  hcen_dictionary *dictionary = &writer->dictionary;
  if (!dictionary->has_new_gaps) return;
  dictionary->has_new_gaps = false;
  for (uint32_t i = 0; i < dictionary->path_count; i++) {
    if (dictionary->paths[i].segment == writer->segment) {
      state_gaps(writer, HCEN_REF_FIRST + i);
    }
  }
}

/* States the path and its unstated ancestors, outermost first. */
static void state_path(hcen_writer *writer, uint32_t number) {
  hcen_buffer *ancestry = &writer->ancestry;
  while (number >= HCEN_REF_FIRST &&
         path_numbered(writer, number)->segment != writer->segment) {
    hcen_buffer_append(ancestry, &number, sizeof number);
    number = path_numbered(writer, number)->parent;
  }
  if (ancestry->failed) writer->starved = true;
  while (ancestry->length > 0) {
    ancestry->length -= sizeof number;
    memcpy(&number, ancestry->bytes + ancestry->length, sizeof number);
    hcen_path_definition *path = path_numbered(writer, number);
    path->segment = writer->segment;
    state_identity(writer, path->identity);
    hcen_buffer_append_varint(&writer->paths, number);
    hcen_buffer_append_varint(&writer->paths, path->parent);
    hcen_buffer_append_varint(&writer->paths, path->identity);
    path->stated_gaps = 0;
    state_gaps(writer, number);
  }
}

void hcen_writer_begin_frame(hcen_writer *writer, uint32_t series) {
  start_segment_if_full(writer);
  hcen_series_definition *definition = &writer->dictionary.series[series];
  for (size_t i = 0; i < definition->key_count; i++) {
    uint32_t domain = definition->key_domains[i];
    if (domain != HCEN_PATH_COLUMN) state_domain(writer, domain);
  }
  state_definition(writer, HCEN_RECORD_SERIES, &definition->record);
  state_new_gaps(writer);
  writer->series = series;
  writer->row_count = 0;
}

static void emit_rows(hcen_writer *writer) {
  emit_paths(writer);
  emit_buffer(writer, HCEN_RECORD_ROWS, &writer->rows);
}

static void put_frame_number(const hcen_writer *writer, hcen_buffer *payload) {
  hcen_buffer_append_varint(payload, writer->frame_count);
  hcen_buffer_append_varint(payload, writer->series);
}

void hcen_writer_row(hcen_writer *writer, const uint64_t *keys,
                     const uint64_t *values) {
  const hcen_series_definition *series =
      &writer->dictionary.series[writer->series];
  hcen_buffer *rows = &writer->rows;
  if (rows->length == 0) put_frame_number(writer, rows);
  for (size_t i = 0; i < series->key_count; i++) {
    if (series->key_domains[i] == HCEN_PATH_COLUMN) {
      state_path(writer, (uint32_t)keys[i]);
    } else {
      state_identity(writer, (uint32_t)keys[i]);
    }
    hcen_buffer_append_varint(rows, keys[i]);
  }
  for (size_t i = 0; i < series->value_count; i++) {
    hcen_buffer_append_varint(rows, values[i]);
  }
  writer->row_count++;
  if (rows->length >= FULL_CHUNK) emit_rows(writer);
}

void hcen_writer_end_frame(hcen_writer *writer, const hcen_frame_facts *facts) {
  emit_rows(writer);
  hcen_series_definition *series = &writer->dictionary.series[writer->series];
  if (facts->time_ns > series->last_time_ns) {
    series->last_time_ns = facts->time_ns;
  }
  hcen_buffer *payload = &writer->payload;
  put_frame_number(writer, payload);
  hcen_buffer_append_varint(payload, writer->row_count);
  hcen_buffer_append_varint(payload, series->last_time_ns);
  hcen_buffer_append_varint(payload, facts->cost_ns);
  hcen_buffer_append_varint(payload, facts->flags);
  hcen_buffer_append_varint(payload, facts->has_live_bytes);
  hcen_buffer_append_varint(payload, facts->live_bytes);
  emit_buffer(writer, HCEN_RECORD_FRAME, payload);
  writer->frame_count++;
}

void hcen_writer_timed_text(hcen_writer *writer, hcen_record_type type,
                            uint64_t time_ns, const char *text) {
  start_segment_if_full(writer);
  hcen_buffer_append_varint(&writer->payload, time_ns);
  hcen_put_text(&writer->payload, text);
  emit_buffer(writer, type, &writer->payload);
}

void hcen_writer_note(hcen_writer *writer, const char *key, const char *value) {
  start_segment_if_full(writer);
  hcen_put_text(&writer->payload, key);
  hcen_put_text(&writer->payload, value);
  emit_buffer(writer, HCEN_RECORD_NOTE, &writer->payload);
}

void hcen_writer_end(hcen_writer *writer) {
  hcen_buffer_append_varint(&writer->payload, writer->frame_count);
  emit_buffer(writer, HCEN_RECORD_END, &writer->payload);
}

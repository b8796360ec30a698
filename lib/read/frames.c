#include "lib/read/frames.h"

enum {
  KNOWN_FLAGS = HCEN_FRAME_ESTIMATED | HCEN_FRAME_INCOMPLETE |
                HCEN_FRAME_OVERFLOWED | HCEN_FRAME_OVERCOUNTED
};

static void drop_rows(hcen_assembler *assembler) {
  if (assembler->series) {
    hcen_catalog_drop_rows(assembler->definitions->catalog, assembler->series);
  }
  assembler->series = NULL;
  assembler->row_count = 0;
  memset(assembler->totals, 0, sizeof assembler->totals);
}

/* Reads which frame a record belongs to, and drops the rows of any other. */
static hcen_decoded select_frame(hcen_assembler *assembler,
                                 hcen_cursor *payload) {
  uint64_t number = hcen_cursor_varint(payload);
  const hcen_series_info *series = hcen_definitions_series(
      assembler->definitions, hcen_cursor_varint(payload));
  if (payload->failed || number == UINT64_MAX) return HCEN_MALFORMED;
  if (number < assembler->next_number) return HCEN_CONTRADICTED;
  if (!series) return HCEN_UNDEFINED;
  if (series != assembler->series || number != assembler->number) {
    drop_rows(assembler);
  }
  assembler->series = series;
  assembler->number = number;
  return HCEN_DECODED;
}

static hcen_decoded read_row(hcen_assembler *assembler, hcen_cursor *payload) {
  const hcen_series_info *series = assembler->series;
  hcen_key keys[HCEN_MAX_KEY_COLUMNS];
  for (size_t i = 0; i < series->key_count; i++) {
    hcen_decoded result =
        hcen_definitions_key(assembler->definitions, &series->keys[i],
                             hcen_cursor_varint(payload), &keys[i]);
    if (result != HCEN_DECODED) return result;
  }
  uint64_t values[HCEN_MAX_VALUE_COLUMNS];
  for (size_t i = 0; i < series->value_count; i++) {
    values[i] = hcen_cursor_varint(payload);
    assembler->totals[i] += values[i];
    /* So that no tool's sum over a frame can wrap around. */
    if (assembler->totals[i] < values[i]) return HCEN_MALFORMED;
  }
  if (payload->failed) return HCEN_MALFORMED;

  hcen_catalog *catalog = assembler->definitions->catalog;
  const hcen_bucket *bucket = hcen_catalog_bucket(catalog, series, keys);
  if (!bucket || !hcen_catalog_add_row(catalog, series, bucket, values)) {
    return HCEN_CATALOG_FAILED;
  }
  assembler->row_count++;
  return HCEN_DECODED;
}

hcen_decoded hcen_assemble_rows(hcen_assembler *assembler,
                                hcen_cursor *payload) {
  hcen_decoded result = select_frame(assembler, payload);
  while (result == HCEN_DECODED && payload->left > 0) {
    result = read_row(assembler, payload);
  }
  if (result != HCEN_DECODED) drop_rows(assembler);
  return result;
}

static hcen_decoded finish_frame(hcen_assembler *assembler,
                                 hcen_cursor *payload,
                                 const hcen_frame **result) {
  uint64_t row_count = hcen_cursor_varint(payload);
  uint64_t time_ns = hcen_cursor_varint(payload);
  uint64_t cost_ns = hcen_cursor_varint(payload);
  uint64_t flags = hcen_cursor_varint(payload);
  bool has_live_bytes = hcen_cursor_varint(payload) != 0;
  uint64_t live_bytes = hcen_cursor_varint(payload);
  uint64_t *last_time = &assembler->last_times[assembler->series->index];
  if (payload->failed || time_ns < *last_time) return HCEN_MALFORMED;
  if (row_count != assembler->row_count) return HCEN_UNDEFINED;

  hcen_frame *frame = hcen_catalog_finish_frame(assembler->definitions->catalog,
                                                assembler->series, time_ns);
  frame->cost_ns = cost_ns;
  frame->flags = (unsigned)(flags & KNOWN_FLAGS);
  frame->has_live_bytes = has_live_bytes;
  frame->live_bytes = live_bytes;
  *last_time = time_ns;
  assembler->next_number = assembler->number + 1;
  assembler->delivered++;
  *result = frame;
  return HCEN_DECODED;
}

hcen_decoded hcen_assemble_frame(hcen_assembler *assembler,
                                 hcen_cursor *payload,
                                 const hcen_frame **frame) {
  hcen_decoded result = select_frame(assembler, payload);
  if (result == HCEN_DECODED) result = finish_frame(assembler, payload, frame);
  drop_rows(assembler);
  return result;
}

/* pprof's profile.proto, gzipped. A message's fields may come in any order, so
 * each string, function and location is written when it is first needed. */
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

#include "lib/base/error.h"
#include "lib/export/export.h"
#include "lib/export/sample_types.h"
#include "lib/export/stack_table.h"
#include "lib/profile/gaps.h"
#include "lib/text/escape.h"
#include "lib/text/units.h"

/* Field numbers, by message. */
enum {
  PROFILE_SAMPLE_TYPE = 1,
  PROFILE_SAMPLE = 2,
  PROFILE_MAPPING = 3,
  PROFILE_LOCATION = 4,
  PROFILE_FUNCTION = 5,
  PROFILE_STRING = 6,
  PROFILE_PERIOD_TYPE = 11,
  PROFILE_PERIOD = 12,
  PROFILE_COMMENT = 13,
  PROFILE_DEFAULT_SAMPLE_TYPE = 14
};
enum { VALUE_TYPE_TYPE = 1, VALUE_TYPE_UNIT = 2 };
enum { SAMPLE_LOCATIONS = 1, SAMPLE_VALUES = 2, SAMPLE_LABEL = 3 };
enum { LABEL_KEY = 1, LABEL_TEXT = 2 };
enum {
  MAPPING_ID = 1,
  MAPPING_HAS_FUNCTIONS = 7,
  MAPPING_HAS_FILES = 8,
  MAPPING_HAS_LINES = 9
};
enum { LOCATION_ID = 1, LOCATION_MAPPING = 2, LOCATION_LINE = 4 };
enum { LINE_FUNCTION = 1, LINE_NUMBER = 2 };
enum { FUNCTION_ID = 1, FUNCTION_NAME = 2, FUNCTION_FILE = 4 };

enum { WIRE_VARINT = 0, WIRE_BYTES = 2, ONLY_MAPPING = 1, CHUNK_BYTES = 16384 };

typedef struct pprof_writer {
  hcen_stack_table table;
  hcen_sample_types types;
  bool *has_location; /* By location id. */
  uint64_t string_count;
  /* The profile's fields, a message within it, a part of that, and a string. */
  hcen_buffer fields, message, part, text;
  z_stream gzip;
  FILE *out;
} pprof_writer;

/* ---- Protocol buffers ---- */

/* Every number in the format is signed. */
static void put_int64(hcen_buffer *out, uint64_t value) {
  hcen_buffer_append_varint(out, value > INT64_MAX ? INT64_MAX : value);
}

static void put_number(hcen_buffer *out, unsigned field, uint64_t value) {
  hcen_buffer_append_varint(out, field << 3 | WIRE_VARINT);
  put_int64(out, value);
}

/* Moves `inner` into a field of `out`. */
static void put_nested(hcen_buffer *out, unsigned field, hcen_buffer *inner) {
  hcen_buffer_append_varint(out, field << 3 | WIRE_BYTES);
  hcen_buffer_append_varint(out, inner->length);
  if (inner->length) hcen_buffer_append(out, inner->bytes, inner->length);
  out->failed |= inner->failed;
  hcen_buffer_truncate(inner, 0);
}

/* pprof prints strings as they are, so they are escaped for a terminal. */
static uint64_t add_string(pprof_writer *writer, const char *text) {
  hcen_append_escaped(&writer->text, text);
  put_nested(&writer->fields, PROFILE_STRING, &writer->text);
  return writer->string_count++;
}

static void put_string(pprof_writer *writer, hcen_buffer *out, unsigned field,
                       const char *text) {
  if (text) put_number(out, field, add_string(writer, text));
}

static bool compress_fields(pprof_writer *writer, int flush) {
  if (writer->fields.failed) return false;
  writer->gzip.next_in = writer->fields.bytes;
  writer->gzip.avail_in = (uInt)writer->fields.length;
  do {
    uint8_t chunk[CHUNK_BYTES];
    writer->gzip.next_out = chunk;
    writer->gzip.avail_out = sizeof chunk;
    (void)deflate(&writer->gzip, flush);
    (void)fwrite(chunk, 1, sizeof chunk - writer->gzip.avail_out, writer->out);
  } while (writer->gzip.avail_out == 0);
  hcen_buffer_truncate(&writer->fields, 0);
  return true;
}

/* ---- The profile ---- */

static void put_value_type(pprof_writer *writer, unsigned field,
                           const char *type, const char *unit) {
  put_string(writer, &writer->message, VALUE_TYPE_TYPE, type);
  put_string(writer, &writer->message, VALUE_TYPE_UNIT, unit);
  put_nested(&writer->fields, field, &writer->message);
}

static void put_sample_types(pprof_writer *writer) {
  const hcen_sample_types *types = &writer->types;
  for (size_t i = 0; i < types->count; i++) {
    put_value_type(writer, PROFILE_SAMPLE_TYPE, types->items[i].name,
                   types->items[i].unit);
  }
  put_string(writer, &writer->fields, PROFILE_DEFAULT_SAMPLE_TYPE,
             types->items[types->preferred].name);
  if (!types->period_ns) return;
  put_value_type(writer, PROFILE_PERIOD_TYPE, "time", "nanoseconds");
  put_number(&writer->fields, PROFILE_PERIOD, types->period_ns);
}

/* The mapping says that all is resolved, so pprof looks for no program. */
static void put_header(pprof_writer *writer, const hcen_profile *profile) {
  add_string(writer, "");
  put_sample_types(writer);
  put_string(writer, &writer->fields, PROFILE_COMMENT,
             hcen_profile_note(profile, "job"));
  put_string(writer, &writer->fields, PROFILE_COMMENT,
             hcen_profile_note(profile, "runtime"));
  if (hcen_profile_scale(profile) > 1) {
    char comment[64];
    snprintf(comment, sizeof comment, "counts are multiplied by %s",
             hcen_format_count(hcen_profile_scale(profile)).text);
    put_string(writer, &writer->fields, PROFILE_COMMENT, comment);
  }
  put_number(&writer->message, MAPPING_ID, ONLY_MAPPING);
  put_number(&writer->message, MAPPING_HAS_FUNCTIONS, true);
  put_number(&writer->message, MAPPING_HAS_FILES, true);
  put_number(&writer->message, MAPPING_HAS_LINES, true);
  put_nested(&writer->fields, PROFILE_MAPPING, &writer->message);
}

/* Of an identity's location and function alike. Zero is not allowed. */
static size_t location_id(const hcen_identity *identity) {
  if (identity == &hcen_gap) return 2;
  return identity ? identity->index + 3 : 1;
}

/* With no system name pprof leaves the name alone; it would otherwise take
 * <point> for a C++ template's argument, and drop it. */
static void put_location(pprof_writer *writer, const hcen_identity *identity) {
  size_t id = location_id(identity);
  if (writer->has_location[id]) return;
  writer->has_location[id] = true;
  hcen_buffer *message = &writer->message;
  put_number(message, FUNCTION_ID, id);
  put_string(writer, message, FUNCTION_NAME, hcen_identity_name(identity));
  put_string(writer, message, FUNCTION_FILE,
             hcen_identity_field(identity, "file"));
  put_nested(&writer->fields, PROFILE_FUNCTION, message);

  put_number(message, LOCATION_ID, id);
  put_number(message, LOCATION_MAPPING, ONLY_MAPPING);
  put_number(&writer->part, LINE_FUNCTION, id);
  put_number(&writer->part, LINE_NUMBER, hcen_identity_line(identity));
  put_nested(message, LOCATION_LINE, &writer->part);
  put_nested(&writer->fields, PROFILE_LOCATION, message);
}

static void put_values(pprof_writer *writer, const uint64_t *row) {
  for (size_t i = 0; i < writer->types.count; i++) {
    const hcen_sample_type *type = &writer->types.items[i];
    put_int64(&writer->part, hcen_product(row[type->value], type->factor));
  }
  put_nested(&writer->message, SAMPLE_VALUES, &writer->part);
}

/* For pprof's -tags, -tagfocus and -tagroot. */
static void put_labels(pprof_writer *writer, const hcen_identity *identity) {
  static const char *const keys[] = {"kind", "type", "module"};
  for (size_t i = 0; i < HCEN_COUNT_OF(keys); i++) {
    const char *text = hcen_identity_field(identity, keys[i]);
    if (!text) continue;
    put_string(writer, &writer->part, LABEL_KEY, keys[i]);
    put_string(writer, &writer->part, LABEL_TEXT, text);
    put_nested(&writer->message, SAMPLE_LABEL, &writer->part);
  }
}

static bool put_sample(pprof_writer *writer, size_t bucket) {
  const uint64_t *row = hcen_snapshot_row(&writer->table.snapshot, bucket);
  if (!row) return true;
  if (!hcen_stack_table_load(&writer->table, bucket)) return false;
  const hcen_stack *stack = &writer->table.stack;
  for (size_t i = 0; i < stack->depth; i++)
    put_location(writer, stack->identities[i]);
  for (size_t i = stack->depth; i-- > 0;)
    put_int64(&writer->part, location_id(stack->identities[i]));
  put_nested(&writer->message, SAMPLE_LOCATIONS, &writer->part);
  put_values(writer, row);
  put_labels(writer, stack->identities[stack->depth - 1]);
  put_nested(&writer->fields, PROFILE_SAMPLE, &writer->message);
  return writer->fields.length < CHUNK_BYTES ||
         compress_fields(writer, Z_NO_FLUSH);
}

static bool put_profile(pprof_writer *writer, const hcen_profile *profile) {
  enum { GZIP_WINDOW_BITS = 15 + 16, MEMORY_LEVEL = 8 };
  size_t identities =
      hcen_catalog_identity_count(hcen_profile_catalog(profile));
  writer->types = hcen_choose_sample_types(profile, &writer->table.snapshot);
  writer->has_location = calloc(identities + 3, sizeof(bool));
  if (!writer->has_location ||
      deflateInit2(&writer->gzip, Z_DEFAULT_COMPRESSION, Z_DEFLATED,
                   GZIP_WINDOW_BITS, MEMORY_LEVEL,
                   Z_DEFAULT_STRATEGY) != Z_OK) {
    return false;
  }
  put_header(writer, profile);
  bool ok = true;
  for (size_t i = 0; ok && i < writer->table.snapshot.bucket_count; i++)
    ok = put_sample(writer, i);
  ok = ok && compress_fields(writer, Z_FINISH);
  (void)deflateEnd(&writer->gzip);
  return ok;
}

static hcen_status write_pprof(hcen_profile *profile,
                               const hcen_selection *selection, FILE *out,
                               hcen_error *error) {
  pprof_writer writer = {.out = out};
  hcen_status status =
      hcen_stack_table_read(&writer.table, profile, selection, error);
  if (status == HCEN_OK && !put_profile(&writer, profile))
    status = hcen_fail_memory(error);
  free(writer.has_location);
  hcen_buffer_free(&writer.fields);
  hcen_buffer_free(&writer.message);
  hcen_buffer_free(&writer.part);
  hcen_buffer_free(&writer.text);
  hcen_stack_table_free(&writer.table);
  return status;
}

const hcen_exporter hcen_pprof_exporter = {
    .name = "pprof",
    .binary = true,
    .heeds = HCEN_EXPORT_SERIES | HCEN_EXPORT_WINDOW | HCEN_EXPORT_MOMENT |
             HCEN_EXPORT_VALUE,
    .write = write_pprof};

#include "lib/format/dictionary.h"

#include <string.h>

#include "lib/base/memory.h"

void hcen_dictionary_free(hcen_dictionary *dictionary) {
  const hcen_allocator *allocator = dictionary->payloads.allocator;
  HCEN_RELEASE_ARRAY(allocator, dictionary->domains,
                     dictionary->domain_capacity);
  HCEN_RELEASE_ARRAY(allocator, dictionary->series,
                     dictionary->series_capacity);
  HCEN_RELEASE_ARRAY(allocator, dictionary->identities,
                     dictionary->identity_capacity);
  HCEN_RELEASE_ARRAY(allocator, dictionary->paths, dictionary->path_capacity);
  hcen_buffer_free(&dictionary->payloads);
}

bool hcen_put_text(hcen_buffer *buffer, const char *text) {
  size_t length = strnlen(text, HCEN_MAX_TEXT);
  bool whole = text[length] == 0;
  for (int backed = 0; backed < 3 && (text[length] & 0xc0) == 0x80; backed++) {
    length--;
  }
  hcen_buffer_append(buffer, text, length);
  hcen_buffer_append(buffer, "", 1);
  return whole;
}

/* Completes a definition whose payload began at `offset`, or takes it back. */
static bool close_definition(hcen_buffer *payloads, size_t offset,
                             hcen_definition *definition, size_t *count) {
  if (payloads->failed) {
    hcen_buffer_truncate(payloads, offset);
    return false;
  }
  definition->offset = offset;
  definition->length = (uint32_t)(payloads->length - offset);
  ++*count;
  return true;
}

bool hcen_define_domain(hcen_dictionary *dictionary, const char *name,
                        bool addresses) {
  hcen_buffer *payloads = &dictionary->payloads;
  size_t number = dictionary->domain_count;
  if (!HCEN_RESERVE(payloads->allocator, dictionary->domains,
                    dictionary->domain_capacity, number + 1)) {
    return false;
  }
  size_t offset = payloads->length;
  hcen_buffer_append_varint(payloads, number);
  hcen_put_text(payloads, name);
  hcen_buffer_append_varint(payloads, addresses);
  return close_definition(payloads, offset, &dictionary->domains[number],
                          &dictionary->domain_count);
}

static void put_columns(hcen_buffer *payloads, const hcen_series_shape *shape) {
  hcen_buffer_append_varint(payloads, shape->key_count);
  for (size_t i = 0; i < shape->key_count; i++) {
    uint32_t domain = shape->key_domains[i];
    hcen_put_text(payloads, shape->key_names[i]);
    hcen_buffer_append_varint(payloads,
                              domain == HCEN_PATH_COLUMN ? 0 : domain + 1);
  }
  hcen_buffer_append_varint(payloads, shape->value_count);
  for (size_t i = 0; i < shape->value_count; i++) {
    hcen_put_text(payloads, shape->values[i].name);
    hcen_put_text(payloads, shape->values[i].unit);
    hcen_buffer_append_varint(payloads, shape->values[i].kind);
  }
}

bool hcen_define_series(hcen_dictionary *dictionary, const char *name,
                        const hcen_series_shape *shape) {
  hcen_buffer *payloads = &dictionary->payloads;
  size_t number = dictionary->series_count;
  if (!HCEN_RESERVE(payloads->allocator, dictionary->series,
                    dictionary->series_capacity, number + 1)) {
    return false;
  }
  hcen_series_definition *series = &dictionary->series[number];
  series->key_count = shape->key_count;
  series->value_count = shape->value_count;
  memcpy(series->key_domains, shape->key_domains, sizeof series->key_domains);

  size_t offset = payloads->length;
  hcen_buffer_append_varint(payloads, number);
  hcen_put_text(payloads, name);
  put_columns(payloads, shape);
  return close_definition(payloads, offset, &series->record,
                          &dictionary->series_count);
}

bool hcen_define_identity(hcen_dictionary *dictionary,
                          const hcen_identity_facts *facts) {
  hcen_buffer *payloads = &dictionary->payloads;
  size_t number = dictionary->identity_count;
  if (!HCEN_RESERVE(payloads->allocator, dictionary->identities,
                    dictionary->identity_capacity, number + 1)) {
    return false;
  }
  size_t offset = payloads->length;
  hcen_buffer_append_varint(payloads, HCEN_REF_FIRST + number);
  hcen_buffer_append_varint(payloads, facts->domain);
  hcen_buffer_append_varint(payloads, facts->value);
  hcen_buffer_append_varint(payloads, facts->generation);
  hcen_buffer_append_varint(payloads, facts->lookup);
  hcen_buffer_append_varint(payloads, facts->field_count);
  hcen_buffer_append(payloads, facts->fields->bytes, facts->fields->length);
  dictionary->identities[number].domain = facts->domain;
  return close_definition(payloads, offset, &dictionary->identities[number],
                          &dictionary->identity_count);
}

bool hcen_define_path(hcen_dictionary *dictionary, uint32_t parent,
                      uint32_t identity) {
  if (!HCEN_RESERVE(dictionary->payloads.allocator, dictionary->paths,
                    dictionary->path_capacity, dictionary->path_count + 1)) {
    return false;
  }
  dictionary->paths[dictionary->path_count++] =
      (hcen_path_definition){.parent = parent, .identity = identity};
  return true;
}

void hcen_define_gaps(hcen_dictionary *dictionary, uint32_t path,
                      unsigned gaps) {
  hcen_path_definition *definition = &dictionary->paths[path - HCEN_REF_FIRST];
  uint16_t all = (uint16_t)(definition->gaps | gaps);
  if (all != definition->gaps) dictionary->has_new_gaps = true;
  definition->gaps = all;
}

#include "lib/record/provenance.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "lib/base/cursor.h"

struct hcen_provenance {
  hcen_buffer fields;
  size_t field_count;
};

static void remove_field(hcen_provenance *provenance, const char *key) {
  hcen_buffer *fields = &provenance->fields;
  hcen_cursor cursor = hcen_cursor_over(fields->bytes, fields->length);
  while (cursor.left > 0) {
    size_t start = fields->length - cursor.left;
    bool matches = strcmp(hcen_cursor_string(&cursor), key) == 0;
    hcen_cursor_string(&cursor);
    if (matches) {
      memmove(fields->bytes + start, cursor.at, cursor.left);
      fields->length = start + cursor.left;
      provenance->field_count--;
      return;
    }
  }
}

hcen_status hcen_provenance_set(hcen_provenance *provenance, const char *key,
                                const char *value) {
  if (!provenance || !key || !key[0]) return HCEN_ERROR_ARGUMENT;
  if (provenance->fields.failed) return HCEN_ERROR_MEMORY;
  if (!value || !value[0]) return HCEN_OK;
  remove_field(provenance, key);
  if (provenance->field_count == HCEN_MAX_FIELDS) return HCEN_ERROR_LIMIT;
  bool whole_key = hcen_put_text(&provenance->fields, key);
  bool whole_value = hcen_put_text(&provenance->fields, value);
  provenance->field_count++;
  if (provenance->fields.failed) return HCEN_ERROR_MEMORY;
  return whole_key && whole_value ? HCEN_OK : HCEN_ERROR_LIMIT;
}

hcen_status hcen_provenance_set_number(hcen_provenance *provenance,
                                       const char *key, uint64_t value) {
  char digits[24];
  snprintf(digits, sizeof digits, "%" PRIu64, value);
  return hcen_provenance_set(provenance, key, digits);
}

static bool describe_newcomer(const hcen_newcomer *newcomer,
                              hcen_provenance *provenance) {
  const hcen_domain *domain = newcomer->domain;
  hcen_buffer_truncate(&provenance->fields, 0);
  provenance->field_count = 0;
  bool interned = hcen_interned_describe(&domain->recorder->interned,
                                         newcomer->value, provenance);
  hcen_lookup lookup = interned ? HCEN_FOUND : HCEN_NO_MAP;
  if (!interned && domain->describe) {
    lookup = domain->describe(domain->context, newcomer->value, provenance);
  }
  hcen_identity_facts facts = {
      .domain = domain->number,
      .value = newcomer->value - (interned ? 0 : domain->address_offset),
      .generation = newcomer->generation,
      .lookup = (unsigned)lookup <= HCEN_NO_MAP ? lookup : HCEN_MISSING,
      .field_count = provenance->field_count,
      .fields = &provenance->fields};
  return !provenance->fields.failed &&
         hcen_define_identity(&domain->recorder->writer.dictionary, &facts);
}

bool hcen_describe_newcomers(hcen_recorder *recorder) {
  hcen_provenance provenance = {.fields.allocator =
                                    &recorder->config.allocator};
  bool described = true;
  for (size_t i = 0; described && i < recorder->newcomer_count; i++) {
    described = describe_newcomer(&recorder->newcomers[i], &provenance);
  }
  recorder->newcomer_count = 0;
  hcen_buffer_free(&provenance.fields);
  return described;
}

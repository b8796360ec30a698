#include "lib/record/provenance.h"

#include <inttypes.h>
#include <stdio.h>

#include "lib/base/cursor.h"

hcen_status hcen_provenance_set(hcen_provenance *provenance, const char *key,
                                const char *value) {
  if (!provenance || !key || !key[0]) return HCEN_ERROR_ARGUMENT;
  if (provenance->fields.text.failed) return HCEN_ERROR_MEMORY;
  if (!value || !value[0]) return HCEN_OK;
  return hcen_fields_set(&provenance->fields, key, value, HCEN_MAX_FIELDS);
}

hcen_status hcen_provenance_set_number(hcen_provenance *provenance,
                                       const char *key, uint64_t value) {
  char digits[24];
  snprintf(digits, sizeof digits, "%" PRIu64, value);
  return hcen_provenance_set(provenance, key, digits);
}

static bool is_interned_value(uint64_t value) {
  return value >> 48 == HCEN_NO_NAME >> 48;
}

static bool is_interned_newcomer(const hcen_newcomer *newcomer) {
  const hcen_interned *interned = &newcomer->domain->recorder->interned;
  return is_interned_value(newcomer->value) &&
         (newcomer->description ||
          hcen_map_find(&interned->places, &newcomer->value, 1));
}

bool hcen_newcomer_needs_host(const hcen_newcomer *newcomer) {
  return newcomer->domain->describe && !newcomer->description &&
         !is_interned_newcomer(newcomer);
}

static hcen_lookup recall_description(const hcen_newcomer *newcomer,
                                      hcen_provenance *provenance) {
  const hcen_buffer *kept = &newcomer->domain->recorder->descriptions;
  size_t offset = newcomer->description - 1;
  hcen_cursor cursor =
      hcen_cursor_over(kept->bytes + offset, kept->length - offset);
  hcen_lookup lookup = (hcen_lookup)hcen_cursor_varint(&cursor);
  for (uint64_t left = hcen_cursor_varint(&cursor); left && !cursor.failed;
       left--) {
    const char *key = hcen_cursor_string(&cursor);
    hcen_provenance_set(provenance, key, hcen_cursor_string(&cursor));
  }
  return lookup;
}

hcen_lookup hcen_describe_newcomer(const hcen_newcomer *newcomer,
                                   hcen_provenance *provenance) {
  const hcen_domain *domain = newcomer->domain;
  hcen_buffer_truncate(&provenance->fields.text, 0);
  provenance->fields.count = 0;
  if (newcomer->description) return recall_description(newcomer, provenance);
  if (hcen_interned_describe(&domain->recorder->interned, newcomer->value,
                             provenance)) {
    return HCEN_FOUND;
  }
  if (!domain->describe) return HCEN_NO_MAP;
  hcen_lookup lookup =
      domain->describe(domain->context, newcomer->value, provenance);
  return (unsigned)lookup <= HCEN_NO_MAP ? lookup : HCEN_MISSING;
}

static bool define_newcomer(const hcen_newcomer *newcomer,
                            hcen_provenance *provenance) {
  const hcen_domain *domain = newcomer->domain;
  hcen_recorder *recorder = domain->recorder;
  hcen_fields *fields = &provenance->fields;
  hcen_lookup lookup = hcen_describe_newcomer(newcomer, provenance);
  if (fields->text.failed ||
      (recorder->is_live &&
       !hcen_sources_add_hash(&recorder->sources, fields))) {
    return false;
  }
  uint64_t offset = 0;
  if (!is_interned_newcomer(newcomer)) {
    offset = domain->address_offset;
    /* It is too late to refuse this text, but later identities will be. */
    atomic_fetch_add(&recorder->naming_budget.used, fields->text.length);
  }
  hcen_identity_facts facts = {.domain = domain->number,
                               .value = newcomer->value - offset,
                               .generation = newcomer->generation,
                               .lookup = lookup,
                               .field_count = fields->count,
                               .fields = &fields->text};
  return hcen_define_identity(&recorder->writer.dictionary, &facts);
}

bool hcen_describe_newcomers(hcen_recorder *recorder) {
  hcen_provenance provenance = {.fields.text.allocator =
                                    &recorder->config.allocator};
  bool described = true;
  for (size_t i = 0; described && i < recorder->newcomer_count; i++) {
    described = define_newcomer(&recorder->newcomers[i], &provenance);
  }
  recorder->newcomer_count = 0;
  hcen_buffer_truncate(&recorder->descriptions, 0);
  hcen_buffer_free(&provenance.fields.text);
  return described;
}

/* Keys with their values, of which the last wins: an identity's provenance, or
 * the notes of a run. */
#ifndef HCEN_RECORD_FIELDS_H
#define HCEN_RECORD_FIELDS_H

#include "lib/base/buffer.h"

typedef struct hcen_fields {
  hcen_buffer text; /* Keys and values, each ended by a NUL. */
  size_t count;
} hcen_fields;

/* The key's value until the next change, or NULL. */
const char *hcen_fields_get(const hcen_fields *fields, const char *key);

/* HCEN_ERROR_LIMIT if text was cut, or if a new key would make more than
 * `most`. */
hcen_status hcen_fields_set(hcen_fields *fields, const char *key,
                            const char *value, size_t most);

void hcen_fields_remove(hcen_fields *fields, const char *key);

#endif

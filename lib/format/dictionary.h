/* The definitions that a writer keeps, so that each segment can restate those
 * that it uses. Each kind is numbered in the order of definition: domains and
 * series from 0, identities and paths from HCEN_REF_FIRST. */
#ifndef HCEN_FORMAT_DICTIONARY_H
#define HCEN_FORMAT_DICTIONARY_H

#include "lib/base/buffer.h"
#include "lib/format/wire.h"

/* In place of a key column's domain number. */
#define HCEN_PATH_COLUMN UINT32_MAX

typedef struct hcen_definition {
  size_t offset; /* Of its payload. */
  uint32_t length;
  uint32_t segment; /* The last one that stated it; they count from 1. */
  uint32_t domain;  /* Of an identity. */
} hcen_definition;

typedef struct hcen_series_shape {
  size_t key_count;
  const char *key_names[HCEN_MAX_KEY_COLUMNS];
  uint32_t key_domains[HCEN_MAX_KEY_COLUMNS];
  size_t value_count;
  const hcen_value_column *values;
} hcen_series_shape;

typedef struct hcen_series_definition {
  hcen_definition record;
  size_t key_count;
  uint32_t key_domains[HCEN_MAX_KEY_COLUMNS];
  size_t value_count;
  uint64_t last_time_ns;
} hcen_series_definition;

typedef struct hcen_path_definition {
  uint32_t parent;
  uint32_t identity;
  uint32_t segment;
  uint16_t gaps;
  uint16_t stated_gaps; /* In `segment`. */
} hcen_path_definition;

typedef struct hcen_identity_facts {
  uint32_t domain;
  uint64_t value;
  uint64_t generation;
  hcen_lookup lookup;
  size_t field_count;
  const hcen_buffer *fields; /* Keys and values, each ended by a NUL. */
} hcen_identity_facts;

/* Zero it, then set `payloads.allocator`. */
typedef struct hcen_dictionary {
  hcen_buffer payloads;
  hcen_definition *domains;
  size_t domain_count, domain_capacity;
  hcen_series_definition *series;
  size_t series_count, series_capacity;
  hcen_definition *identities;
  size_t identity_count, identity_capacity;
  hcen_path_definition *paths;
  size_t path_count, path_capacity;
  bool has_new_gaps;
} hcen_dictionary;

void hcen_dictionary_free(hcen_dictionary *dictionary);

/* Each returns false without memory. The caller keeps to the limits. */
bool hcen_define_domain(hcen_dictionary *dictionary, const char *name,
                        bool addresses);
bool hcen_define_series(hcen_dictionary *dictionary, const char *name,
                        const hcen_series_shape *shape);
bool hcen_define_identity(hcen_dictionary *dictionary,
                          const hcen_identity_facts *facts);
bool hcen_define_path(hcen_dictionary *dictionary, uint32_t parent,
                      uint32_t identity);

/* Adds HCEN_GAP_ flags to a path that is defined. */
void hcen_define_gaps(hcen_dictionary *dictionary, uint32_t path,
                      unsigned gaps);

/* Appends text and a NUL. Text past HCEN_MAX_TEXT is cut between characters,
 * and the result is then false. */
bool hcen_put_text(hcen_buffer *buffer, const char *text);

#endif

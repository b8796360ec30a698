/* What the files that implement catalog.h share. Each entry begins with the
 * public struct, so a public pointer is also a pointer to its entry. */
#ifndef HCEN_READ_CATALOG_PARTS_H
#define HCEN_READ_CATALOG_PARTS_H

#include "lib/base/buffer.h"
#include "lib/read/catalog.h"
#include "lib/read/interner.h"

typedef struct hcen_bucket_entry {
  hcen_bucket bucket;
  size_t row; /* In the frame under construction, if that row says so too. */
  hcen_key keys[];
} hcen_bucket_entry;

typedef struct hcen_series_entry {
  hcen_series_info info;
  hcen_key_info keys[HCEN_MAX_KEY_COLUMNS];
  hcen_value_column values[HCEN_MAX_VALUE_COLUMNS];
  hcen_interner buckets;

  const hcen_bucket **row_buckets;
  uint64_t *row_values;
  size_t row_count, row_bucket_capacity, row_value_capacity;
  uint64_t frame_count;
  hcen_frame frame;
} hcen_series_entry;

typedef struct hcen_identity_entry {
  hcen_identity identity;
  hcen_field *fields;
  size_t field_capacity;
  /* Saves a lookup for each row of a series that has this as its only key. */
  const hcen_series_info *recent_series;
  const hcen_bucket *recent_bucket;
} hcen_identity_entry;

typedef struct hcen_path_entry {
  hcen_path_node node;
  /* Of its identities' ids. A path's id comes from this and not from its
   * index, so that it survives damage elsewhere and a change of format. */
  uint64_t hash;
} hcen_path_entry;

static inline uint64_t hcen_path_hash(const hcen_path_node *path) {
  return path ? ((const hcen_path_entry *)path)->hash : 0;
}

struct hcen_catalog {
  hcen_allocator allocator;
  hcen_arena arena;
  hcen_error error;
  hcen_interner texts, domains, series, identities, paths;
  hcen_buffer scratch;
};

/* Adds an item, or sets the catalog's error. `what` names the items. */
void *hcen_catalog_add(hcen_catalog *catalog, hcen_interner *interner,
                       const char *what, const void *key, size_t key_size,
                       size_t item_size);

/* The interned copy of a text, or NULL with the catalog's error set. */
const char *hcen_catalog_text(hcen_catalog *catalog, const char *text,
                              size_t length);

/* Moves what was printed into `scratch` to the arena; NULL as above. */
const char *hcen_catalog_keep_scratch(hcen_catalog *catalog);

void hcen_catalog_free_series(hcen_catalog *catalog);

#endif

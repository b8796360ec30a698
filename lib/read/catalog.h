/* All that a profile has named so far: domains, series, identities, paths and
 * buckets. The census reader and every importer fill one, so that the rest of
 * the program sees a single model. Pointers into it last until it is freed. */
#ifndef HCEN_READ_CATALOG_H
#define HCEN_READ_CATALOG_H

#include "heapcensus/read.h"

typedef struct hcen_catalog hcen_catalog;

/* A NULL allocator selects the C library's. Returns NULL without memory. */
hcen_catalog *hcen_catalog_new(const hcen_allocator *allocator);
void hcen_catalog_free(hcen_catalog *catalog);

/* Why the last call returned NULL or false: no memory, or a limit. */
const hcen_error *hcen_catalog_error(const hcen_catalog *catalog);

/* Each of these returns what is already there, or else adds it. */
const hcen_domain_info *hcen_catalog_domain(hcen_catalog *catalog,
                                            const char *name, bool addresses);
/* `shape->index` is ignored. A name that is known with other columns fails. */
const hcen_series_info *hcen_catalog_series(hcen_catalog *catalog,
                                            const hcen_series_info *shape);
/* A new identity has no fields and the lookup HCEN_NO_MAP. */
const hcen_identity *hcen_catalog_identity(hcen_catalog *catalog,
                                           const hcen_domain_info *domain,
                                           uint64_t value, uint64_t generation);
/* The overflow or the unattributed identity. */
const hcen_identity *hcen_catalog_special(hcen_catalog *catalog,
                                          hcen_identity_role role);
const hcen_path_node *hcen_catalog_path(hcen_catalog *catalog,
                                        const hcen_path_node *parent,
                                        const hcen_identity *identity);
/* `keys` has one entry for each key column of the series. */
const hcen_bucket *hcen_catalog_bucket(hcen_catalog *catalog,
                                       const hcen_series_info *series,
                                       const hcen_key *keys);

/* Sets or replaces a field. `value` has `length` bytes and no NUL among them.
 * Text is interned, so repeated file and module names cost nothing. */
bool hcen_catalog_set_field(hcen_catalog *catalog,
                            const hcen_identity *identity, const char *key,
                            const char *value, size_t length);
void hcen_catalog_set_lookup(hcen_catalog *catalog,
                             const hcen_identity *identity, hcen_lookup lookup);
void hcen_catalog_add_gaps(hcen_catalog *catalog, const hcen_path_node *path,
                           unsigned gaps);

/* Everything, by its `index`. */
size_t hcen_catalog_domain_count(const hcen_catalog *catalog);
size_t hcen_catalog_series_count(const hcen_catalog *catalog);
size_t hcen_catalog_identity_count(const hcen_catalog *catalog);
size_t hcen_catalog_path_count(const hcen_catalog *catalog);
size_t hcen_catalog_bucket_count(const hcen_series_info *series);
const hcen_domain_info *hcen_catalog_domain_at(const hcen_catalog *catalog,
                                               size_t index);
const hcen_series_info *hcen_catalog_series_at(const hcen_catalog *catalog,
                                               size_t index);
const hcen_identity *hcen_catalog_identity_at(const hcen_catalog *catalog,
                                              size_t index);
const hcen_path_node *hcen_catalog_path_at(const hcen_catalog *catalog,
                                           size_t index);
const hcen_bucket *hcen_catalog_bucket_at(const hcen_series_info *series,
                                          size_t index);
/* NULL if there is none. */
const hcen_series_info *hcen_catalog_find_series(const hcen_catalog *catalog,
                                                 const char *name);

/* Each series has one frame under construction. Adding to a bucket twice sums
 * the values; a sum past 64 bits fails with HCEN_ERROR_LIMIT. */
bool hcen_catalog_add_row(hcen_catalog *catalog, const hcen_series_info *series,
                          const hcen_bucket *bucket, const uint64_t *values);
size_t hcen_catalog_row_count(const hcen_series_info *series);
void hcen_catalog_drop_rows(hcen_catalog *catalog,
                            const hcen_series_info *series);
/* Numbers the frame and starts an empty one. The caller may set the result's
 * cost, flags and live bytes; it lasts until the series' next row. */
hcen_frame *hcen_catalog_finish_frame(hcen_catalog *catalog,
                                      const hcen_series_info *series,
                                      uint64_t time_ns);
/* Drops all rows and numbers frames from 0 again, for a second pass. */
void hcen_catalog_rewind(hcen_catalog *catalog);

#endif

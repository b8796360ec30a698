/* The census reader's private entry. */
#ifndef HCEN_READ_READER_H
#define HCEN_READ_READER_H

#include "heapcensus/read.h"
#include "lib/read/catalog.h"

/* Like hcen_reader_open, but fills a catalog that outlives the reader. */
hcen_reader *hcen_reader_open_into(const hcen_reader_config *config,
                                   hcen_catalog *catalog, hcen_error *error);

/* Whether the first bytes of a file, however few, could begin a census. */
bool hcen_looks_like_census(const void *bytes, size_t length);

#endif

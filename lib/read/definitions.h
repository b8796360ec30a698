/* Reads the records that define things, and maps the file's numbers to the
 * catalog's entries. */
#ifndef HCEN_READ_DEFINITIONS_H
#define HCEN_READ_DEFINITIONS_H

#include "lib/base/cursor.h"
#include "lib/format/wire.h"
#include "lib/read/arena.h"
#include "lib/read/catalog.h"

typedef enum hcen_decoded {
  HCEN_DECODED,
  HCEN_MALFORMED,
  HCEN_UNDEFINED,    /* It uses a definition that was lost. */
  HCEN_CONTRADICTED, /* A number has two meanings: two files were joined. */
  HCEN_NO_MEMORY,
  HCEN_CATALOG_FAILED /* See hcen_catalog_error. */
} hcen_decoded;

/* In pages, so that one large number in a file costs little. */
typedef struct hcen_numbering {
  const void ***pages;
  size_t page_capacity;
} hcen_numbering;

/* Zero it, then set `catalog` and `arena.allocator`. */
typedef struct hcen_definitions {
  hcen_catalog *catalog;
  hcen_arena arena;
  hcen_numbering domains, series, identities, paths;
} hcen_definitions;

void hcen_definitions_free(hcen_definitions *definitions);

/* `type` is one of the four kinds of definition, or GAPS. */
hcen_decoded hcen_definitions_read(hcen_definitions *definitions, unsigned type,
                                   hcen_cursor *payload);

/* NULL if it is not defined. */
const hcen_series_info *hcen_definitions_series(
    const hcen_definitions *definitions, uint64_t number);

hcen_decoded hcen_definitions_key(hcen_definitions *definitions,
                                  const hcen_key_info *column, uint64_t number,
                                  hcen_key *key);

/* A string that keeps to HCEN_MAX_TEXT, or else the cursor fails. */
const char *hcen_read_text(hcen_cursor *payload);

#endif

/* The names of hcen_intern. A name's identity is made of its hash, so that it
 * is the same in every process. */
#ifndef HCEN_RECORD_INTERNED_H
#define HCEN_RECORD_INTERNED_H

#include "heapcensus/record.h"
#include "lib/base/buffer.h"
#include "lib/count/map.h"

typedef struct hcen_interned {
  hcen_map places;  /* From an identity to where its text is. */
  hcen_buffer text; /* Keys and values, each ended by a NUL. */
} hcen_interned;

void hcen_interned_init(hcen_interned *interned, hcen_budget *budget);
void hcen_interned_free(hcen_interned *interned);

/* False, with nothing set, if the identity is not an interned one. */
bool hcen_interned_describe(const hcen_interned *interned, uint64_t identity,
                            hcen_provenance *out);

/* A field of an interned identity, or else "". It lasts until the next name. */
const char *hcen_interned_field(const hcen_interned *interned,
                                uint64_t identity, const char *key);

#endif

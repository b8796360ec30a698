/* The map that -finfo-table-map embeds, the same on every version of GHC. */
#ifndef HCEN_GHC_IPE_H
#define HCEN_GHC_IPE_H

#include <stdint.h>

#include "heapcensus/common.h"

/* The runtime owns the strings. What it does not know is empty, never NULL. */
typedef struct hcen_ghc_ipe {
  const char *table;
  const char *type;
  const char *label;
  const char *module;
  const char *unit;
  const char *file;
  const char *span; /* Such as "1:2-9". Before GHC 9.6 it holds the file too. */
} hcen_ghc_ipe;

/* Looks up an info pointer or a return address. Fills `out` if it is found. */
hcen_lookup hcen_ghc_find_ipe(uint64_t identity, hcen_ghc_ipe *out);

/* Tells that a module has given the runtime its map. The runtime itself cannot
 * say whether it has one. */
void hcen_ghc_note_map(void);

#endif

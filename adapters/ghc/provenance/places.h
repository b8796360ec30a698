/* Where in the source an info table's code was written, and whose that is. */
#ifndef HCEN_GHC_PLACES_H
#define HCEN_GHC_PLACES_H

#include <limits.h>

#include "adapters/ghc/provenance/ipe.h"
#include "adapters/ghc/provenance/sites.h"
#include "heapcensus/ghc_names.h"

typedef struct hcen_ghc_place {
  char file[PATH_MAX];
  hcen_ghc_span span;
  const hcen_ghc_module *module; /* Of the file, if the plugin compiled it. */
  bool is_users;
} hcen_ghc_place;

/* False if the entry has no span. */
bool hcen_ghc_find_place(const hcen_ghc_ipe *entry, hcen_ghc_place *place);

/* Whether a constructor, as "unit:Module.Name", is declared in the project. */
bool hcen_ghc_is_users_constructor(const char *description);

/* The identity that gives a place in the user's source for a return address or
 * a function: itself or a neighbour. Zero if there is none. */
uint64_t hcen_ghc_locate_code(uint64_t code);

#endif

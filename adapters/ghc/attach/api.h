/* What the Haskell module calls. GHCi and Template Haskell load this alone, so
 * it refers to the rest of the adapter only through `hcen_ghc_recording`. */
#ifndef HCEN_GHC_API_H
#define HCEN_GHC_API_H

#include "adapters/ghc/runtime.h"

/* NULL unless a recording has started. */
typedef struct hcen_ghc_actions {
  void (*census)(void);
  void (*marker)(const char *text);
} hcen_ghc_actions;

extern hcen_ghc_actions hcen_ghc_recording;

void hcen_ghc_census(void);
void hcen_ghc_marker(const char *text);

/* Returns a hcen_lookup. On HCEN_FOUND, `fields` holds six strings: the table,
 * type, label, module, file and span. */
int hcen_ghc_where_from(StgStablePtr value, const char **fields);

#endif

/* A weak table lets go of what a dead entry holds only after the collection, so
 * the collector marks it once more. It is garbage, and how much there is of it
 * depends on the time between collections. */
#ifndef HCEN_GUILE_STALE_H
#define HCEN_GUILE_STALE_H

#include "adapters/scheme/guile/heap/modules.h"
#include "adapters/scheme/guile/heap/stacks.h"

typedef struct hcen_guile_stale {
  hcen_word_table suspected, rescued;
} hcen_guile_stale;

/* Finds the dead entries and what only they hold, or nothing if memory runs
 * out. It needs the collector's lock. */
void hcen_guile_find_stale(hcen_guile_stale *stale,
                           const hcen_guile_modules *modules,
                           const hcen_guile_stacks *stacks);
void hcen_guile_stale_free(hcen_guile_stale *stale);

static inline bool hcen_guile_is_stale(const hcen_guile_stale *stale,
                                       const void *block) {
  return hcen_blocks_have(&stale->suspected, block) &&
         !hcen_blocks_have(&stale->rescued, block);
}

#endif

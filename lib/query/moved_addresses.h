/* Matches, between two runs, the identities that have only an address.
 *
 * If most addresses recur, the runs are of one build and addresses will do. If
 * most recur in their low bits, the loader has moved whole pages, and those
 * bits will do. Otherwise the program was rebuilt and nothing will. */
#ifndef HCEN_QUERY_MOVED_ADDRESSES_H
#define HCEN_QUERY_MOVED_ADDRESSES_H

#include "lib/read/catalog.h"

enum { HCEN_SMALLEST_PAGE = 4096 };

typedef struct hcen_moved_addresses {
  bool unrelated;
  /* If pages moved: the later run's identity at each offset in a page, where
   * both runs have exactly one. */
  const hcen_identity *by_offset[HCEN_SMALLEST_PAGE];
} hcen_moved_addresses;

/* Free the result with free(). NULL if memory ran out. */
hcen_moved_addresses *hcen_find_moved_addresses(const hcen_catalog *before,
                                                const hcen_catalog *after);

/* The later run's match for an identity of the earlier, or else `identity`. */
const hcen_identity *hcen_follow_address(const hcen_moved_addresses *moves,
                                         const hcen_identity *identity);

#endif

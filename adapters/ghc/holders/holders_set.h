/* A set of addresses. One that has only its allocator is empty. */
#ifndef HCEN_GHC_HOLDERS_SET_H
#define HCEN_GHC_HOLDERS_SET_H

#include <stdbool.h>
#include <stddef.h>

#include "heapcensus/common.h"

typedef struct hcen_ghc_set {
  hcen_allocator allocator;
  const void **members; /* In the order in which they came. */
  size_t count;
  const void **slots;
  size_t slot_count;
  bool failed; /* An address was left out for want of memory. */
} hcen_ghc_set;

/* Leaves it empty, and fit for use. */
void hcen_ghc_set_free(hcen_ghc_set *set);

bool hcen_ghc_set_has(const hcen_ghc_set *set, const void *address);

/* Returns whether the address, which must not be NULL, was added just now. */
bool hcen_ghc_set_add(hcen_ghc_set *set, const void *address);

#endif

#include "adapters/ghc/holders/holders_set.h"

#include <string.h>

#include "adapters/ghc/provenance/layout.h"

enum { FIRST_SLOT_COUNT = 256 };

/* The members lie behind the slots, in one block. */
static size_t block_size(size_t slot_count) {
  return (slot_count + slot_count / 2) * sizeof(void *);
}

void hcen_ghc_set_free(hcen_ghc_set *set) {
  if (set->slots) {
    set->allocator.resize(set->allocator.context, (void *)set->slots,
                          block_size(set->slot_count), 0);
  }
  *set = (hcen_ghc_set){.allocator = set->allocator};
}

/* The slot that has `address`, or the empty one where it belongs. */
static const void **slot_of(const hcen_ghc_set *set, const void *address) {
  size_t mask = set->slot_count - 1;
  size_t at = hcen_ghc_hash_address(address);
  while (set->slots[at & mask] && set->slots[at & mask] != address) at++;
  return &set->slots[at & mask];
}

static bool grow(hcen_ghc_set *set) {
  size_t slot_count = set->slot_count ? 2 * set->slot_count : FIRST_SLOT_COUNT;
  const void **slots = set->allocator.resize(set->allocator.context, NULL, 0,
                                             block_size(slot_count));
  if (!slots) return false;
  memset((void *)slots, 0, slot_count * sizeof *slots);
  hcen_ghc_set larger = {set->allocator, slots + slot_count, set->count,
                         slots,          slot_count,         set->failed};
  for (size_t i = 0; i < set->count; i++) {
    larger.members[i] = set->members[i];
    *slot_of(&larger, set->members[i]) = set->members[i];
  }
  hcen_ghc_set_free(set);
  *set = larger;
  return true;
}

bool hcen_ghc_set_has(const hcen_ghc_set *set, const void *address) {
  return set->count > 0 && *slot_of(set, address);
}

bool hcen_ghc_set_add(hcen_ghc_set *set, const void *address) {
  if (hcen_ghc_set_has(set, address)) return false;
  if (set->count == set->slot_count / 2 && !grow(set)) {
    set->failed = true;
    return false;
  }
  *slot_of(set, address) = address;
  set->members[set->count++] = address;
  return true;
}

#include "adapters/ghc/holders/holders_set.h"

#include <stdint.h>
#include <string.h>

enum { FIRST_SLOT_COUNT = 256 };

/* The members, and then twice as many slots. */
static size_t bytes_for(size_t slot_count) {
  return (slot_count / 2 + slot_count) * sizeof(void *);
}

void hcen_ghc_set_free(hcen_ghc_set *set) {
  if (!set->members) return;
  set->allocator.resize(set->allocator.context, (void *)set->members,
                        bytes_for(set->slot_count), 0);
}

/* The slot that has `address`, or the empty one where it belongs. */
static const void **slot_of(const hcen_ghc_set *set, const void *address) {
  size_t mask = set->slot_count - 1;
  size_t at = (size_t)((uintptr_t)address * UINT64_C(0x9e3779b97f4a7c15) >> 32);
  while (set->slots[at & mask] && set->slots[at & mask] != address) at++;
  return &set->slots[at & mask];
}

static bool grow(hcen_ghc_set *set) {
  size_t slot_count = set->slot_count ? 2 * set->slot_count : FIRST_SLOT_COUNT;
  const void **members = (const void **)set->allocator.resize(
      set->allocator.context, (void *)set->members, bytes_for(set->slot_count),
      bytes_for(slot_count));
  if (!members) return false;
  set->members = members;
  set->slots = members + slot_count / 2;
  memset((void *)set->slots, 0, slot_count * sizeof *members);
  set->slot_count = slot_count;
  for (size_t i = 0; i < set->count; i++) {
    *slot_of(set, members[i]) = members[i];
  }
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

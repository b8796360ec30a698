/* The sampler's two containers, on the host's allocator. Zeroed is empty. */
#ifndef HCEN_SAMPLER_STORAGE_H
#define HCEN_SAMPLER_STORAGE_H

#include <stdbool.h>
#include <stdint.h>

#include "heapcensus/common.h"

/* Like the allocator's `resize`, with the C library's as the default. */
void *hcen_resize_block(const hcen_allocator *allocator, void *block,
                        size_t old_size, size_t new_size);

typedef struct hcen_region {
  void *start;
  size_t used; /* In bytes, like `size`. */
  size_t size;
} hcen_region;

/* Uses `bytes` more and returns them, uninitialised. NULL on failure. */
void *hcen_region_extend(hcen_region *region, const hcen_allocator *allocator,
                         size_t bytes);
void hcen_region_free(hcen_region *region, const hcen_allocator *allocator);

typedef struct hcen_lookup_slot {
  uint64_t key;
  uint32_t value; /* Zero in an empty slot. */
} hcen_lookup_slot;

/* From any 64-bit key to a number other than zero. */
typedef struct hcen_lookup_table {
  hcen_region slots;
  size_t mask;
  unsigned shift; /* Leaves as many bits of a hash as `mask` has. */
  size_t count;
} hcen_lookup_table;

/* The slot of `key`, or the empty one where it belongs. */
static inline hcen_lookup_slot *hcen_lookup_probe(
    const hcen_lookup_table *table, uint64_t key) {
  hcen_lookup_slot *slots = (hcen_lookup_slot *)table->slots.start;
  size_t at = (size_t)(key * 0x9e3779b97f4a7c15u >> table->shift);
  while (slots[at].key != key && slots[at].value) at = (at + 1) & table->mask;
  return &slots[at];
}

static inline uint32_t hcen_lookup_get(const hcen_lookup_table *table,
                                       uint64_t key) {
  return table->count ? hcen_lookup_probe(table, key)->value : 0;
}

/* Makes room for one more key, which hcen_lookup_put relies on. */
bool hcen_lookup_reserve(hcen_lookup_table *table,
                         const hcen_allocator *allocator);
void hcen_lookup_put(hcen_lookup_table *table, uint64_t key, uint32_t value);

/* Drops the keys and keeps their room. */
void hcen_lookup_clear(hcen_lookup_table *table);

#endif

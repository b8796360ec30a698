#include "lib/sampler/storage.h"

#include <stdlib.h>
#include <string.h>

#include "lib/base/memory.h"

void *hcen_resize_block(const hcen_allocator *allocator, void *block,
                        size_t old_size, size_t new_size) {
  return allocator->resize
             ? allocator->resize(allocator->context, block, old_size, new_size)
             : realloc(block, new_size);
}

void *hcen_region_extend(hcen_region *region, const hcen_allocator *allocator,
                         size_t bytes) {
  if (bytes > SIZE_MAX / 2 - region->used) return NULL;
  size_t needed = region->used + bytes;
  if (needed > region->size) {
    size_t size = needed > 2 * region->size ? needed : 2 * region->size;
    void *start =
        hcen_resize_block(allocator, region->start, region->size, size);
    if (!start) return NULL;
    region->start = start;
    region->size = size;
  }
  region->used = needed;
  return (char *)region->start + needed - bytes;
}

void hcen_region_free(hcen_region *region, const hcen_allocator *allocator) {
  hcen_release(allocator, region->start, region->size);
  *region = (hcen_region){0};
}

bool hcen_lookup_reserve(hcen_lookup_table *table,
                         const hcen_allocator *allocator) {
  size_t capacity = table->slots.used / sizeof(hcen_lookup_slot);
  if (table->count < capacity / 2) return true;

  hcen_lookup_table grown = {.mask = 63, .shift = 58};
  if (capacity) {
    grown.mask = 2 * capacity - 1;
    grown.shift = table->shift - 1;
  }
  if (!hcen_region_extend(&grown.slots, allocator,
                          (grown.mask + 1) * sizeof(hcen_lookup_slot)))
    return false;
  hcen_lookup_clear(&grown);
  const hcen_lookup_slot *slots = table->slots.start;
  for (size_t i = 0; i < capacity; i++)
    if (slots[i].value) hcen_lookup_put(&grown, slots[i].key, slots[i].value);
  hcen_region_free(&table->slots, allocator);
  *table = grown;
  return true;
}

void hcen_lookup_put(hcen_lookup_table *table, uint64_t key, uint32_t value) {
  hcen_lookup_slot *slot = hcen_lookup_probe(table, key);
  if (!slot->value) table->count++;
  *slot = (hcen_lookup_slot){key, value};
}

void hcen_lookup_clear(hcen_lookup_table *table) {
  if (table->slots.start) memset(table->slots.start, 0, table->slots.used);
  table->count = 0;
}

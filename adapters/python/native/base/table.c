#include "adapters/python/native/base/table.h"

#include <stdlib.h>
#include <string.h>

enum { FIRST_CAPACITY = 256 };

static table_entry *take_entries(const table *map, size_t count) {
  const hcen_allocator *from = &map->allocator;
  size_t bytes = count * sizeof(table_entry);
  void *block = from->resize ? from->resize(from->context, NULL, 0, bytes)
                             : malloc(bytes);
  return block ? memset(block, 0, bytes) : NULL;
}

static bool grow(table *map) {
  table larger = *map;
  larger.capacity = map->capacity ? map->capacity * 2 : FIRST_CAPACITY;
  larger.entries = take_entries(map, larger.capacity);
  if (!larger.entries) return false;
  for (size_t i = 0; i < map->capacity; i++) {
    table_entry entry = map->entries[i];
    if (entry.key) *table_probe(&larger, entry.key) = entry;
  }
  table smaller = *map;
  *map = larger;
  table_clear(&smaller);
  return true;
}

bool table_put(table *map, uint64_t key, uint64_t value) {
  table_entry *entry = map->capacity ? table_probe(map, key) : NULL;
  if (!entry || !entry->key) {
    if (map->count * 3 >= map->capacity * 2 && !grow(map)) return false;
    entry = table_probe(map, key);
    map->count++;
  }
  *entry = (table_entry){key, value};
  return true;
}

void table_clear(table *map) {
  const hcen_allocator from = map->allocator;
  if (!from.resize) {
    free(map->entries);
  } else if (map->entries) {
    from.resize(from.context, map->entries, map->capacity * sizeof(table_entry),
                0);
  }
  *map = (table){.allocator = from};
}

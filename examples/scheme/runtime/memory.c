#include "examples/scheme/runtime/memory.h"

#include <stdlib.h>

#include "examples/scheme/runtime/errors.h"

void *allocate_zeroed(size_t bytes) {
  void *memory = calloc(1, bytes);
  if (!memory) fatal("out of memory");
  return memory;
}

void *reserve(void *items, size_t *capacity, size_t needed, size_t item_bytes) {
  if (needed <= *capacity) return items;
  size_t larger = *capacity ? *capacity : 16;
  while (larger < needed) larger *= 2;
  items = realloc(items, larger * item_bytes);
  if (!items) fatal("out of memory");
  *capacity = larger;
  return items;
}

struct address_entry {
  value key;
  uintptr_t number;
};

static struct address_entry *find_entry(const address_map *map, value key) {
  size_t at = key * UINT64_C(0x9e3779b97f4a7c15) >> 32;
  for (;; at++) {
    struct address_entry *entry = &map->entries[at & (map->capacity - 1)];
    if (entry->key == key || !entry->key) return entry;
  }
}

static void grow_map(address_map *map) {
  address_map old = *map;
  map->capacity = old.capacity ? old.capacity * 2 : 32;
  map->entries = allocate_zeroed(map->capacity * sizeof *map->entries);
  for (size_t i = 0; i < old.capacity; i++) {
    value key = old.entries[i].key;
    if (key) *find_entry(map, key) = old.entries[i];
  }
  free(old.entries);
}

uintptr_t *address_map_at(address_map *map, value key) {
  if (map->count * 2 >= map->capacity) grow_map(map);
  struct address_entry *entry = find_entry(map, key);
  if (!entry->key) map->count++;
  entry->key = key;
  return &entry->number;
}

void address_map_free(address_map *map) {
  free(map->entries);
  *map = (address_map){0};
}

/* A map from addresses or hashes to numbers, quick enough to ask per object. */
#ifndef HCEN_PYTHON_TABLE_H
#define HCEN_PYTHON_TABLE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "heapcensus/common.h"

typedef struct table_entry {
  uint64_t key, value;
} table_entry;

/* Zeroed, it is empty and uses malloc. No key is zero. */
typedef struct table {
  hcen_allocator allocator;
  table_entry *entries;
  size_t count, capacity;
} table;

/* Makes one key of two numbers. */
static inline uint64_t key_of_pair(uint64_t first, uint64_t second) {
  uint64_t mixed = (first ^ first >> 29) * UINT64_C(0xbf58476d1ce4e5b9);
  mixed = (mixed ^ mixed >> 32) + second;
  return mixed ? mixed : 1;
}

static inline table_entry *table_probe(const table *map, uint64_t key) {
  size_t place = (size_t)(key * UINT64_C(0x9e3779b97f4a7c15) >> 32);
  for (;; place++) {
    table_entry *entry = &map->entries[place & (map->capacity - 1)];
    if (entry->key == key || !entry->key) return entry;
  }
}

/* Zero if the key is absent. */
static inline uint64_t table_get(const table *map, uint64_t key) {
  return map->capacity ? table_probe(map, key)->value : 0;
}

/* False if memory runs out. */
bool table_put(table *map, uint64_t key, uint64_t value);

void table_clear(table *map);

#endif

#include "lib/count/map.h"

#include <string.h>

enum { SMALLEST_INDEX = 32, INDEX_SLOTS_PER_ENTRY = 4 };

hcen_map hcen_map_make(hcen_budget *budget, size_t key_words,
                       size_t value_words) {
  return (hcen_map){.budget = budget,
                    .key_words = key_words,
                    .entry_words = key_words + value_words};
}

void hcen_map_free(hcen_map *map) {
  hcen_budget_give(map->budget, map->entries, map->capacity,
                   map->entry_words * sizeof(uint64_t));
  hcen_budget_give(map->budget, map->index, map->index_size, sizeof(uint32_t));
  *map = hcen_map_make(map->budget, map->key_words,
                       map->entry_words - map->key_words);
}

void hcen_map_clear(hcen_map *map) {
  if (map->index) memset(map->index, 0, map->index_size * sizeof *map->index);
  map->count = 0;
}

static void map_link(hcen_map *map, size_t number) {
  size_t at = hcen_map_hash(hcen_map_entry(map, number), map->key_words);
  while (map->index[at & (map->index_size - 1)]) at++;
  map->index[at & (map->index_size - 1)] = (uint32_t)number + 1;
}

static bool map_grow_index(hcen_map *map) {
  size_t size = map->index_size ? map->index_size * 2 : SMALLEST_INDEX;
  uint32_t *index = hcen_budget_take(map->budget, size, sizeof *index);
  if (!index) return false;
  hcen_budget_give(map->budget, map->index, map->index_size, sizeof *index);
  map->index = index;
  map->index_size = size;
  for (size_t number = 0; number < map->count; number++) map_link(map, number);
  return true;
}

static bool map_make_room(hcen_map *map) {
  if (map->count == map->capacity) {
    uint64_t *entries =
        hcen_budget_double(map->budget, map->entries, &map->capacity,
                           map->entry_words * sizeof *entries);
    if (!entries) return false;
    map->entries = entries;
  }
  return map->count < map->index_size / INDEX_SLOTS_PER_ENTRY ||
         map_grow_index(map);
}

uint64_t *hcen_map_intern(hcen_map *map, const uint64_t *key) {
  uint64_t *entry = hcen_map_find(map, key, map->key_words);
  if (entry) return entry;
  if (map->count == HCEN_MAX_IDENTITIES || !map_make_room(map)) return NULL;
  entry = hcen_map_entry(map, map->count);
  memcpy(entry, key, map->key_words * sizeof *key);
  map_link(map, map->count++);
  return entry;
}

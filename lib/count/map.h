/* A map from a few words to a few words. Entries lie densely in the order of
 * their arrival, so an entry's number can serve as a handle. */
#ifndef HCEN_COUNT_MAP_H
#define HCEN_COUNT_MAP_H

#include <stdint.h>

#include "lib/base/compiler.h"
#include "lib/count/budget.h"

/* 2^64 over the golden ratio: it spreads evenly spaced keys evenly. */
#define HCEN_GOLDEN_MULTIPLIER UINT64_C(0x9e3779b97f4a7c15)

typedef struct hcen_map {
  hcen_budget *budget;
  size_t key_words;
  size_t entry_words; /* The key, then the value. */
  uint64_t *entries;
  size_t count;
  size_t capacity;
  uint32_t *index; /* Entry numbers from 1; zero is empty. */
  size_t index_size;
} hcen_map;

hcen_map hcen_map_make(hcen_budget *budget, size_t key_words,
                       size_t value_words);
void hcen_map_free(hcen_map *map);

/* Drops the entries but leaves their keys in place, to be read as they are
 * added again. Only for a map whose entries have no value. */
void hcen_map_clear(hcen_map *map);

static inline uint64_t *hcen_map_entry(const hcen_map *map, size_t number) {
  return map->entries + number * map->entry_words;
}

static inline size_t hcen_map_number(const hcen_map *map,
                                     const uint64_t *entry) {
  return (size_t)(entry - map->entries) / map->entry_words;
}

static HCEN_ALWAYS_INLINE size_t hcen_map_hash(const uint64_t *key,
                                               size_t key_words) {
  uint64_t hash = 0;
  for (size_t i = 0; i < key_words; i++) {
    hash = (hash ^ key[i] ^ (key[i] >> 32)) * HCEN_GOLDEN_MULTIPLIER;
    hash ^= hash >> 32;
  }
  return (size_t)hash;
}

/* The entry of `key`, or NULL. `key_words` repeats the map's own, so that a
 * constant there unrolls the loops. Entries move when another is added. */
static HCEN_ALWAYS_INLINE uint64_t *hcen_map_find(const hcen_map *map,
                                                  const uint64_t *key,
                                                  size_t key_words) {
  if (HCEN_UNLIKELY(map->count == 0)) return NULL;
  for (size_t at = hcen_map_hash(key, key_words);; at++) {
    uint32_t number = map->index[at & (map->index_size - 1)];
    if (number == 0) return NULL;
    uint64_t *entry = hcen_map_entry(map, number - 1);
    uint64_t difference = 0;
    for (size_t i = 0; i < key_words; i++) difference |= entry[i] ^ key[i];
    if (HCEN_LIKELY(difference == 0)) return entry;
  }
}

/* Finds the entry, or adds it with a zero value. NULL if there is no room. */
uint64_t *hcen_map_intern(hcen_map *map, const uint64_t *key);

#endif

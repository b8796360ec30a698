/* Records by a 64-bit key, in memory that counts against `memory=`. */
#ifndef HCEN_LUA_MAP_H
#define HCEN_LUA_MAP_H

#include <stdint.h>

#include "heapcensus/common.h"

/* Give it an allocator and zero the rest. */
typedef struct hcen_lua_map {
  hcen_allocator allocator;
  struct hcen_lua_record *records;
} hcen_lua_map;

/* The top `bits` bits of a hash of an address or a key. */
static inline size_t hcen_lua_slot(uint64_t key, unsigned bits) {
  return (size_t)(key * UINT64_C(0x9e3779b97f4a7c15) >> (64 - bits));
}

/* A hash of text, which is the same in every run. */
uint64_t hcen_lua_hash(const char *text, size_t length, uint64_t seed);

/* The record of that key, or NULL. It stays where it is until it is removed. */
void *hcen_lua_find(const hcen_lua_map *map, uint64_t key);

/* The same, but makes a zeroed record of `bytes` if there is none. NULL if
 * memory runs out, or the map has reached its limit. */
void *hcen_lua_obtain(hcen_lua_map *map, uint64_t key, size_t bytes);

void hcen_lua_remove(hcen_lua_map *map, void *record);
void hcen_lua_clear(hcen_lua_map *map);
size_t hcen_lua_map_size(const hcen_lua_map *map);

/* The record after `record`, or with NULL the first, in the order of making. */
void *hcen_lua_next(const hcen_lua_map *map, const void *record);
uint64_t hcen_lua_key(const void *record);

#endif

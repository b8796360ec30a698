#include "adapters/lua/base/map.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

/* An item that could not be added is left with a NULL `hh.tbl`. */
#define HASH_NONFATAL_OOM 1
#define HASH_FUNCTION(key, length, hash) \
  ((hash) = (unsigned)hcen_lua_slot(*(const uint64_t *)(key), 32))
#define uthash_malloc(bytes) resize(map, NULL, 0, bytes)
#define uthash_free(block, bytes) resize(map, block, bytes, 0)
#include <uthash.h>

/* A program that loads code without end has no end of names. */
enum { MOST_RECORDS = 1 << 20 };

typedef struct hcen_lua_record {
  UT_hash_handle hh;
  uint64_t key;
  uint64_t bytes; /* Of this, and of the caller's part, which follows. */
} record_header;

static void *resize(const hcen_lua_map *map, void *block, size_t old_size,
                    size_t new_size) {
  return map->allocator.resize(map->allocator.context, block, old_size,
                               new_size);
}

static void *body_of(record_header *header) {
  return header ? header + 1 : NULL;
}

static record_header *header_of(const void *record) {
  return (record_header *)record - 1;
}

uint64_t hcen_lua_hash(const char *text, size_t length, uint64_t seed) {
  return text ? XXH64(text, length, seed) : seed;
}

void *hcen_lua_find(const hcen_lua_map *map, uint64_t key) {
  record_header *header;
  HASH_FIND(hh, map->records, &key, sizeof key, header);
  return body_of(header);
}

void *hcen_lua_obtain(hcen_lua_map *map, uint64_t key, size_t bytes) {
  void *found = hcen_lua_find(map, key);
  if (found || hcen_lua_map_size(map) >= MOST_RECORDS) return found;
  bytes += sizeof(record_header);
  record_header *header = resize(map, NULL, 0, bytes);
  if (!header) return NULL;
  memset(header, 0, bytes);
  header->key = key;
  header->bytes = bytes;
  HASH_ADD(hh, map->records, key, sizeof key, header);
  if (header->hh.tbl) return body_of(header);
  resize(map, header, bytes, 0);
  return NULL;
}

void hcen_lua_remove(hcen_lua_map *map, void *record) {
  record_header *header = header_of(record);
  HASH_DEL(map->records, header);
  resize(map, header, (size_t)header->bytes, 0);
}

void hcen_lua_clear(hcen_lua_map *map) {
  record_header *header = map->records;
  HASH_CLEAR(hh, map->records);
  while (header) {
    record_header *next = header->hh.next;
    resize(map, header, (size_t)header->bytes, 0);
    header = next;
  }
}

size_t hcen_lua_map_size(const hcen_lua_map *map) {
  return HASH_COUNT(map->records);
}

void *hcen_lua_next(const hcen_lua_map *map, const void *record) {
  return body_of(record ? header_of(record)->hh.next : map->records);
}

uint64_t hcen_lua_key(const void *record) { return header_of(record)->key; }

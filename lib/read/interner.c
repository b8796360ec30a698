#include "lib/read/interner.h"

#include <stdint.h>

#include "lib/base/memory.h"

/* uthash's own memory comes from the allocator of the `arena` in scope. */
#define uthash_malloc(size) hcen_allocate(arena->allocator, size)
#define uthash_free(block, size) hcen_release(arena->allocator, block, size)
#include "lib/read/hash_table.h"

typedef struct hcen_interned {
  UT_hash_handle hh;
  uint64_t item[];
} hcen_interned;

void *hcen_interner_find(const hcen_interner *interner, const void *key,
                         size_t key_size) {
  hcen_interned *found = NULL;
  HASH_FIND(hh, interner->table, key, (unsigned)key_size, found);
  return found ? found->item : NULL;
}

void *hcen_interner_add(hcen_interner *interner, hcen_arena *arena,
                        const void *key, size_t key_size, size_t item_size) {
  hcen_interned *entry =
      hcen_arena_allocate(arena, sizeof *entry + item_size + key_size + 1);
  if (!entry || !HCEN_RESERVE(arena->allocator, interner->items,
                              interner->capacity, interner->count + 1)) {
    return NULL;
  }
  char *kept_key = (char *)entry->item + item_size;
  memcpy(kept_key, key, key_size);
  HASH_ADD_KEYPTR(hh, interner->table, kept_key, (unsigned)key_size, entry);
  if (!entry->hh.tbl) return NULL;
  interner->items[interner->count++] = entry->item;
  return entry->item;
}

void hcen_interner_free(hcen_interner *interner, hcen_arena *arena) {
  HASH_CLEAR(hh, interner->table);
  HCEN_RELEASE_ARRAY(arena->allocator, interner->items, interner->capacity);
  *interner = (hcen_interner){0};
}

/* A set of objects: one bit for every 16 bytes of the memory that they lie in.
 */
#ifndef HCEN_LUA_MARKS_H
#define HCEN_LUA_MARKS_H

#include <stdint.h>

#include "adapters/lua/base/list.h"

enum {
  HCEN_LUA_GRANULE = 16, /* No object is smaller. */
  HCEN_LUA_REGION_BITS = 22,
  HCEN_LUA_RECENT_REGIONS = 1024
};

typedef struct hcen_lua_region {
  uintptr_t number; /* From 1, so that zero is none. */
  size_t first_word;
} hcen_lua_region;

/* A zeroed one is empty. */
typedef struct hcen_lua_marks {
  hcen_lua_list regions;
  hcen_lua_list words;
  bool has_failed;
  hcen_lua_region recent[HCEN_LUA_RECENT_REGIONS];
} hcen_lua_marks;

/* Fills the region's place in `recent`. False if memory runs out. */
bool hcen_lua_find_region(hcen_lua_marks *marks, uintptr_t number);
void hcen_lua_marks_free(hcen_lua_marks *marks);

/* Whether the object was absent; it is added if `adds`. For want of memory all
 * objects seem present, so that a walk ends. */
static inline bool hcen_lua_is_unmarked(hcen_lua_marks *marks,
                                        const void *object, bool adds) {
  uintptr_t number = ((uintptr_t)object >> HCEN_LUA_REGION_BITS) + 1;
  const hcen_lua_region *region =
      &marks->recent[number % HCEN_LUA_RECENT_REGIONS];
  if (region->number != number && !hcen_lua_find_region(marks, number))
    return false;
  size_t granule =
      (uintptr_t)object % (1u << HCEN_LUA_REGION_BITS) / HCEN_LUA_GRANULE;
  uint64_t *word =
      (uint64_t *)marks->words.items + region->first_word + granule / 64;
  uint64_t bit = UINT64_C(1) << granule % 64;
  if (*word & bit) return false;
  if (adds) *word |= bit;
  return true;
}

#endif

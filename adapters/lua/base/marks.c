#include "adapters/lua/base/marks.h"

enum { WORDS_IN_REGION = (1 << HCEN_LUA_REGION_BITS) / HCEN_LUA_GRANULE / 64 };

bool hcen_lua_find_region(hcen_lua_marks *marks, uintptr_t number) {
  const uintptr_t *numbers = marks->regions.items;
  size_t place = 0;
  while (place < marks->regions.count && numbers[place] != number) place++;
  if (place == marks->regions.count) {
    uintptr_t *added =
        hcen_lua_list_add(&marks->words, WORDS_IN_REGION * sizeof(uint64_t))
            ? hcen_lua_list_add(&marks->regions, sizeof *added)
            : NULL;
    if (!added) {
      marks->has_failed = true;
      return false;
    }
    *added = number;
  }
  marks->recent[number % HCEN_LUA_RECENT_REGIONS] =
      (hcen_lua_region){number, place * WORDS_IN_REGION};
  return true;
}

void hcen_lua_marks_free(hcen_lua_marks *marks) {
  hcen_lua_list_free(&marks->regions);
  hcen_lua_list_free(&marks->words);
}

#include "adapters/lua/program/births.h"

enum { MOST_FROM_A_SITE = 8, MOST_SITES = 8192 };

typedef hcen_lua_birth birth;

typedef struct birth_site {
  unsigned count;
  const void *tables[MOST_FROM_A_SITE];
} birth_site;

static uint8_t *count_of(hcen_lua_births *births, const void *table) {
  return &births->filter[hcen_lua_slot((uintptr_t)table,
                                       HCEN_LUA_BIRTH_FILTER_BITS)];
}

void hcen_lua_births_open(hcen_lua_births *births, hcen_allocator allocator) {
  births->tables.allocator = births->sites.allocator = allocator;
}

void hcen_lua_births_close(hcen_lua_births *births) {
  hcen_lua_clear(&births->tables);
  hcen_lua_clear(&births->sites);
}

void hcen_lua_note_death(hcen_lua_births *births, const void *table) {
  birth *known = hcen_lua_find(&births->tables, (uintptr_t)table);
  if (!known) return;
  hcen_lua_remove(&births->tables, known);
  --*count_of(births, table);
}

static void forget_site(hcen_lua_births *births, const birth_site *site) {
  for (size_t i = 0; i < MOST_FROM_A_SITE; i++) {
    /* Another table may have taken the address since. */
    const birth *known =
        hcen_lua_find(&births->tables, (uintptr_t)site->tables[i]);
    if (known && known->site == site)
      hcen_lua_note_death(births, site->tables[i]);
  }
}

bool hcen_lua_note_birth(hcen_lua_births *births, const void *table,
                         uint64_t site, hcen_lua_place place) {
  birth_site *maker = hcen_lua_map_size(&births->sites) < MOST_SITES
                          ? hcen_lua_obtain(&births->sites, site, sizeof *maker)
                          : hcen_lua_find(&births->sites, site);
  if (!maker || maker->count > MOST_FROM_A_SITE) return false;
  if (maker->count++ == MOST_FROM_A_SITE) {
    forget_site(births, maker);
    return false;
  }
  uint8_t *count = count_of(births, table);
  birth *born =
      *count < UINT8_MAX
          ? hcen_lua_obtain(&births->tables, (uintptr_t)table, sizeof *born)
          : NULL;
  if (!born) return false;
  *born = (birth){.place = place, .site = maker};
  maker->tables[maker->count - 1] = table;
  ++*count;
  return true;
}

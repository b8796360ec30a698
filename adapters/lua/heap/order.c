#include "adapters/lua/heap/order.h"

enum {
  REGION_SHIFT = 13,
  REGIONS = 16384,
  SCATTER_STRIDE = 61,
  SMALLEST_SORTED_LEVEL = REGIONS / 2
};

static size_t region_of(const hcen_lua_item *item) {
  return ((uintptr_t)item->object >> REGION_SHIFT) % REGIONS;
}

/* Whether the items often leave the region of the one before. */
static bool is_scattered(const hcen_lua_item *items, size_t count) {
  size_t looks = 0, jumps = 0;
  for (size_t i = 1; i < count; i += SCATTER_STRIDE, looks++)
    jumps += region_of(&items[i]) != region_of(&items[i - 1]);
  return jumps > looks / 4;
}

bool hcen_lua_put_in_order(const hcen_lua_list *from, hcen_lua_list *to) {
  const hcen_lua_item *items = from->items;
  hcen_lua_list counts = {0};
  if (from->count < SMALLEST_SORTED_LEVEL ||
      !is_scattered(items, from->count) ||
      !hcen_lua_list_reserve(to, from->count * sizeof *items) ||
      !hcen_lua_list_reserve(&counts, (REGIONS + 1) * sizeof(size_t)))
    return false;
  size_t *starts = counts.items;
  for (size_t i = 0; i < from->count; i++) starts[region_of(&items[i]) + 1]++;
  for (size_t region = 1; region < REGIONS; region++)
    starts[region] += starts[region - 1];
  hcen_lua_item *sorted = to->items;
  for (size_t i = 0; i < from->count; i++)
    sorted[starts[region_of(&items[i])]++] = items[i];
  to->count = from->count;
  hcen_lua_list_free(&counts);
  return true;
}

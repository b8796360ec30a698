/* Weak entries come last, so that a weak table gets the blame only for what
 * nothing else holds, and the next collection would not clear. */
#include "adapters/lua/heap/walker.h"

/* A chain of entries, each the key of the next, takes a round for each. */
enum { MOST_ROUNDS = 64 };

static void reach_entry(hcen_lua_walker *walker,
                        const hcen_lua_weak_entry *entry) {
  hcen_lua_reach(walker, entry->node,
                 entry->is_value ? walker->names.links[HCEN_LUA_TO_ELEMENT] : 0,
                 entry->object);
}

/* Takes up the entries whose condition `judge` has reached, or with NULL, all.
 * Returns whether there were any. */
static bool settle(hcen_lua_walker *walker, hcen_lua_walker *judge) {
  hcen_lua_weak_entry *entries = walker->weak_entries.items;
  size_t count = walker->weak_entries.count, waiting = 0;
  for (size_t i = 0; i < count; i++) {
    if (!judge || hcen_lua_has_reached(judge, entries[i].condition))
      reach_entry(walker, &entries[i]);
    else
      entries[waiting++] = entries[i];
  }
  walker->weak_entries.count = waiting;
  hcen_lua_drain(walker);
  return waiting < count;
}

/* Before Lua 5.2 a weak key's value is strong, and keeps its own key alive if
 * it refers to it. A trial walk finds the keys that are kept so. */
static bool settle_kept_by_values(hcen_lua_walker *walker) {
  if (HCEN_LUA_HAS_EPHEMERONS || !walker->weak_entries.count) return false;
  hcen_lua_walk_config config = walker->config;
  config.frames = NULL;
  hcen_lua_walker *trial = hcen_lua_walker_open(&config);
  if (!trial) {
    walker->has_failed = true;
    return false;
  }
  trial->earlier = walker;
  const hcen_lua_weak_entry *entries = walker->weak_entries.items;
  for (size_t i = 0; i < walker->weak_entries.count; i++)
    if (entries[i].is_value) reach_entry(trial, &entries[i]);
  hcen_lua_drain(trial);
  bool has_any = settle(walker, trial);
  walker->has_failed |= trial->has_failed || trial->marks.has_failed;
  hcen_lua_walker_close(trial);
  return has_any;
}

void hcen_lua_visit_weak_entries(hcen_lua_walker *walker) {
  for (int round = 0; round < MOST_ROUNDS; round++)
    if (!settle(walker, walker) && !settle_kept_by_values(walker)) return;
  /* Nothing that is live is left out, but some garbage may be counted. */
  hcen_set_flags(walker->heap, HCEN_FRAME_ESTIMATED);
  while (settle(walker, NULL)) continue;
}

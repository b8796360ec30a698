/* Counts all that a Lua state can reach, breadth first and without recursion.
 */
#ifndef HCEN_LUA_WALK_H
#define HCEN_LUA_WALK_H

#include "adapters/lua/paths.h"

typedef struct hcen_lua_walk_config {
  hcen_lua_sites *sites;
  const void *own_key; /* The registry's entry that is not to be counted. */
  hcen_census *heap;
  /* Both NULL for a census without holders. */
  hcen_census *holders;
  hcen_lua_paths *paths;
} hcen_lua_walk_config;

/* Runs no Lua code and raises no error; it needs two free slots on the stack.
 * Returns false, with the counts unfinished, if memory or stack ran out. */
bool hcen_lua_walk(lua_State *L, const hcen_lua_walk_config *config);

#endif

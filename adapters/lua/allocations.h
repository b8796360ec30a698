/* Stands between Lua and its allocator. A heap can only grow by allocating, so
 * this is where to look at the clock: it takes no thread and no signal. */
#ifndef HCEN_LUA_ALLOCATIONS_H
#define HCEN_LUA_ALLOCATIONS_H

#include <lua.h>
#include <stdint.h>

typedef struct hcen_lua_watch {
  uint64_t allocated_bytes;
  uint64_t next_poll;
  void (*poll)(void *context);
  void *context;
  lua_Alloc allocate;
  void *allocator;
} hcen_lua_watch;

/* Calls `poll`, from inside the allocator, after every few allocations. Returns
 * NULL if memory runs out. */
hcen_lua_watch *hcen_lua_watch_allocations(lua_State *L,
                                           void (*poll)(void *context),
                                           void *context);

/* Puts the allocator back. NULL is allowed. */
void hcen_lua_end_watch(lua_State *L, hcen_lua_watch *watch);

#endif

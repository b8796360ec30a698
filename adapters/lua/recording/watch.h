/* Wraps the state's allocator. That is where censuses are taken: Lua can fail
 * or collect at any allocation, so its heap is whole there, in any coroutine
 * and under any hook. It also samples allocations, and sees new code and
 * threads.
 */
#ifndef HCEN_LUA_WATCH_H
#define HCEN_LUA_WATCH_H

#include "adapters/lua/recording/recording.h"

void hcen_lua_begin_watch(hcen_lua_recording *recording, lua_State *L);

/* False if another wrapper calls this one, so that `recording` must stay. */
bool hcen_lua_end_watch(hcen_lua_recording *recording, lua_State *L);

static inline uint64_t hcen_lua_allocated_bytes(const hcen_lua_watch *watch) {
  return watch->allocated_bytes + (uint64_t)(watch->stride - watch->left);
}

#endif

/* LuaJIT's traces call no hook, but they do stop for its own profiler. That is
 * started here with its timer all but still, so that ours can drive it. */
#ifndef HCEN_LUA_PROFILER_H
#define HCEN_LUA_PROFILER_H

#include "adapters/lua/layout/layout.h"

/* False if this Lua has none, or it is in use: there is one in a process. */
bool hcen_lua_start_profiler(lua_State *L,
                             void (*sample)(void *context, lua_State *running),
                             void *context);
void hcen_lua_stop_profiler(lua_State *L);

/* In a signal handler on Lua's thread: has `sample` called soon. */
void hcen_lua_trigger_profiler(void);

#endif

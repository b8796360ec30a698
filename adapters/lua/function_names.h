/* Lua's functions have no names of their own; this looks for a fitting one. */
#ifndef HCEN_LUA_FUNCTION_NAMES_H
#define HCEN_LUA_FUNCTION_NAMES_H

#include "adapters/lua/safe_points.h"
#include "adapters/lua/sites.h"

/* Names the function on top of L's stack, which runs in `frame` of `thread`.
 * A C function may be left with an empty name. Raises no error. */
void hcen_lua_name_function(lua_State *L, const hcen_lua_safe_points *points,
                            lua_State *thread, lua_Debug *frame,
                            char name[HCEN_LUA_FUNCTION_NAME_SIZE]);

#endif

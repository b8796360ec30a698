/* heapcensus, for a program that embeds Lua 5.1 to 5.4 or LuaJIT.
 *
 *   lua_State *L = luaL_newstate();
 *   luaL_openlibs(L);
 *   hcen_lua_attach(L, NULL, NULL);
 *
 * Link with -lheapcensus-lua5.4 (or the like) and -lheapcensus. Call these
 * where Lua's own API may be called. None raises a Lua error or changes the
 * stack. Each returns whether it worked, and if not, says why in `error` unless
 * that is NULL. */
#ifndef HEAPCENSUS_LUA_H
#define HEAPCENSUS_LUA_H

#include <stdbool.h>

#include "heapcensus/common.h"

#ifdef __cplusplus
extern "C" {
#endif

struct lua_State;

/* Makes `require "heapcensus"` work, and starts recording with `options`, which
 * are written as for HEAPCENSUS. With NULL it reads that variable, and records
 * only if it is set. lua_close finishes the profile. */
HCEN_API bool hcen_lua_attach(struct lua_State *L, const char *options,
                              hcen_error *error);

/* These do what the module's functions of the same names do. */
HCEN_API bool hcen_lua_census(struct lua_State *L, hcen_error *error);
HCEN_API bool hcen_lua_marker(struct lua_State *L, const char *text,
                              hcen_error *error);
HCEN_API bool hcen_lua_stop(struct lua_State *L, hcen_error *error);

/* The module's loader, as for package.preload. */
HCEN_API int luaopen_heapcensus(struct lua_State *L);

#ifdef __cplusplus
}
#endif

#endif

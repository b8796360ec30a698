/* The module's functions, which the calls for hosts share. Each gives Lua true,
 * or nil and a message. */
#ifndef HCEN_LUA_MODULE_H
#define HCEN_LUA_MODULE_H

#include <lua.h>

/* Pushes the module's table. */
void hcen_lua_push_module(lua_State *L);

int hcen_lua_call_start(lua_State *L);
int hcen_lua_call_start_if_asked(lua_State *L); /* By HEAPCENSUS. */
int hcen_lua_call_stop(lua_State *L);
int hcen_lua_call_census(lua_State *L);
int hcen_lua_call_marker(lua_State *L);

#endif

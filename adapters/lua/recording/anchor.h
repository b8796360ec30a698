/* What the adapter puts into a Lua state. All but the lookups may raise Lua's
 * error for want of memory. */
#ifndef HCEN_LUA_ANCHOR_H
#define HCEN_LUA_ANCHOR_H

#include "adapters/lua/recording/recording.h"

/* A userdata in the registry, made when the state first records. */
typedef struct hcen_lua_anchor {
  hcen_lua_recording *recording;
  bool is_closed;
} hcen_lua_anchor;

hcen_lua_anchor *hcen_lua_make_anchor(lua_State *L, lua_CFunction at_close);

/* Each gives NULL if there is none. */
hcen_lua_anchor *hcen_lua_anchor_of(lua_State *L);
hcen_lua_recording *hcen_lua_recording_of(lua_State *L);

/* Replaces a library's function by `wrapper`, which gets it as its upvalue. */
void hcen_lua_wrap(lua_State *L, const char *library, const char *name,
                   lua_CFunction wrapper);

/* The same, only for a C function with no upvalues, which `wrapper` may call as
 * such. */
void hcen_lua_wrap_plain(lua_State *L, const char *library, const char *name,
                         lua_CFunction wrapper);

#endif

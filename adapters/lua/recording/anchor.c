#include "adapters/lua/recording/anchor.h"

static char key;

hcen_lua_anchor *hcen_lua_make_anchor(lua_State *L, lua_CFunction at_close) {
  lua_createtable(L, 0, 1);
  lua_pushcfunction(L, at_close);
  lua_setfield(L, -2, "__gc");
  hcen_lua_anchor *anchor = lua_newuserdata(L, sizeof *anchor);
  *anchor = (hcen_lua_anchor){0};
  lua_pushlightuserdata(L, &key);
  lua_pushvalue(L, -2);
  lua_rawset(L, LUA_REGISTRYINDEX);
  lua_insert(L, -2);
  lua_setmetatable(L, -2);
  lua_pop(L, 1);
  return anchor;
}

hcen_lua_anchor *hcen_lua_anchor_of(lua_State *L) {
  lua_pushlightuserdata(L, &key);
  lua_rawget(L, LUA_REGISTRYINDEX);
  hcen_lua_anchor *anchor = lua_touserdata(L, -1);
  lua_pop(L, 1);
  return anchor;
}

hcen_lua_recording *hcen_lua_recording_of(lua_State *L) {
  const hcen_lua_anchor *anchor = hcen_lua_anchor_of(L);
  return anchor ? anchor->recording : NULL;
}

/* Pushes a field of the table on top. Returns whether it has that type. */
static bool push_field(lua_State *L, const char *name, int type) {
  lua_pushstring(L, name);
  lua_rawget(L, -2);
  return lua_type(L, -1) == type;
}

static bool push_function(lua_State *L, const char *library, const char *name) {
  lua_pushvalue(L, LUA_REGISTRYINDEX);
  return push_field(L, "_LOADED", LUA_TTABLE) &&
         push_field(L, library, LUA_TTABLE) &&
         push_field(L, name, LUA_TFUNCTION);
}

void hcen_lua_wrap(lua_State *L, const char *library, const char *name,
                   lua_CFunction wrapper) {
  int top = lua_gettop(L);
  if (push_function(L, library, name)) {
    lua_pushcclosure(L, wrapper, 1);
    lua_setfield(L, -2, name);
  }
  lua_settop(L, top);
}

void hcen_lua_wrap_plain(lua_State *L, const char *library, const char *name,
                         lua_CFunction wrapper) {
  int top = lua_gettop(L);
  bool is_plain = push_function(L, library, name) && lua_tocfunction(L, -1) &&
                  !lua_getupvalue(L, -1, 1);
  lua_settop(L, top);
  if (is_plain) hcen_lua_wrap(L, library, name, wrapper);
}

/* The calls of heapcensus/lua.h. */
#include <stdio.h>

#include "adapters/lua/layout/layout.h"
#include "adapters/lua/module.h"
#include "heapcensus/lua.h"

typedef struct request {
  lua_CFunction function;
  const char *argument;
} request;

static bool fail(hcen_error *error, hcen_status status, const char *message) {
  if (error) {
    error->status = status;
    (void)snprintf(error->message, sizeof error->message, "%s",
                   message ? message : "an error in Lua");
  }
  return false;
}

/* Raises the message, if there is one. */
static int perform(lua_State *L) {
  const request *asked = lua_touserdata(L, 1);
  lua_pop(L, 1);
  lua_pushstring(L, asked->argument);
  return asked->function(L) == 2 ? lua_error(L) : 0;
}

static bool call(lua_State *L, lua_CFunction function, const char *argument,
                 hcen_error *error) {
  if (error) *error = (hcen_error){0};
  if (!L) return fail(error, HCEN_ERROR_ARGUMENT, "the Lua state is NULL");
  if (!lua_checkstack(L, 2))
    return fail(error, HCEN_ERROR_MEMORY, "Lua's stack is full");
  int status =
      hcen_lua_call_protected(L, perform, &(request){function, argument});
  if (status == 0) return true;
  fail(error, status == LUA_ERRMEM ? HCEN_ERROR_MEMORY : HCEN_ERROR_ARGUMENT,
       lua_type(L, -1) == LUA_TSTRING ? lua_tostring(L, -1) : NULL);
  lua_pop(L, 1);
  return false;
}

static int attach(lua_State *L) {
  lua_getfield(L, LUA_REGISTRYINDEX, "_LOADED");
  if (lua_istable(L, -1)) {
    hcen_lua_push_module(L);
    lua_setfield(L, -2, "heapcensus");
  }
  return lua_isnil(L, 1) ? hcen_lua_call_start_if_asked(L)
                         : hcen_lua_call_start(L);
}

bool hcen_lua_attach(lua_State *L, const char *options, hcen_error *error) {
  return call(L, attach, options, error);
}

bool hcen_lua_census(lua_State *L, hcen_error *error) {
  return call(L, hcen_lua_call_census, NULL, error);
}

bool hcen_lua_marker(lua_State *L, const char *text, hcen_error *error) {
  return call(L, hcen_lua_call_marker, text, error);
}

bool hcen_lua_stop(lua_State *L, hcen_error *error) {
  return call(L, hcen_lua_call_stop, NULL, error);
}

#include "adapters/lua/function_names.h"

#include <lauxlib.h>
#include <stdio.h>
#include <string.h>

/* A search happens inside a sample, so it gives up on what is large. */
enum { MOST_ENTRIES_SEARCHED = 2000, MOST_FRAMES_SEARCHED = 50 };

static bool set_name(char *name, const char *module, const char *function) {
  bool is_global = !module || strcmp(module, LUA_GNAME) == 0;
  (void)snprintf(name, HCEN_LUA_FUNCTION_NAME_SIZE, "%s%s%s",
                 is_global ? "" : module, is_global ? "" : ".", function);
  return true;
}

/* Searches the table on top of the stack. */
static bool name_from_module(lua_State *L, int function, const char *module,
                             char *name) {
  int table = lua_gettop(L);
  bool found = false;
  lua_pushnil(L);
  for (int i = 0; !found && i < MOST_ENTRIES_SEARCHED && lua_next(L, table);
       i++) {
    if (lua_type(L, -2) == LUA_TSTRING && lua_rawequal(L, -1, function))
      found = set_name(name, module, lua_tostring(L, -2));
    lua_pop(L, 1);
  }
  lua_settop(L, table);
  return found;
}

static bool name_from_modules(lua_State *L, char *name) {
  int function = lua_gettop(L);
  bool found = false;
  /* The key is interned already, so looking it up allocates nothing. */
  if (lua_getfield(L, LUA_REGISTRYINDEX, LUA_LOADED_TABLE) == LUA_TTABLE) {
    for (lua_pushnil(L); !found && lua_next(L, function + 1); lua_pop(L, 1))
      if (lua_type(L, -2) == LUA_TSTRING && lua_istable(L, -1))
        found = name_from_module(L, function, lua_tostring(L, -2), name);
  }
  lua_settop(L, function);
  return found;
}

static bool name_from_call(lua_State *thread, lua_Debug *frame, char *name) {
  lua_getinfo(thread, "n", frame);
  return frame->name && frame->name[0] != '?' &&
         strcmp(frame->namewhat, "for iterator") != 0 &&
         set_name(name, NULL, frame->name);
}

/* For the body of a coroutine, or a function that a tail call reached. */
static bool name_from_locals(lua_State *thread, const void *function,
                             char *name) {
  bool found = false;
  if (!lua_checkstack(thread, 1)) return false;
  lua_Debug frame;
  for (int level = 0;
       level < MOST_FRAMES_SEARCHED && lua_getstack(thread, level, &frame);
       level++) {
    const char *local;
    for (int n = 1; (local = lua_getlocal(thread, &frame, n)); n++) {
      /* An outer variable is likelier to be the definition: the last wins. */
      bool matches = local[0] != '(' && lua_topointer(thread, -1) == function;
      lua_pop(thread, 1);
      if (!matches) continue;
      found = set_name(name, NULL, local);
      break;
    }
  }
  return found;
}

void hcen_lua_name_function(lua_State *L, const hcen_lua_safe_points *points,
                            lua_State *thread, lua_Debug *frame,
                            char name[HCEN_LUA_FUNCTION_NAME_SIZE]) {
  name[0] = '\0';
  /* All wrapped coroutines share one function, which no one variable names. */
  if (hcen_lua_is_wrapped_coroutine(L, -1)) {
    set_name(name, NULL, "wrapped coroutine");
    return;
  }
  if (name_from_modules(L, name)) return;
  const void *function = lua_topointer(L, -1);
  bool found = false;
  for (lua_State *outer = thread; outer;
       outer = hcen_lua_resumer_of(points, outer))
    found |= name_from_locals(outer, function, name);
  if (found || name_from_call(thread, frame, name)) return;
  if (frame->linedefined >= 0) hcen_lua_spell_function(frame, name);
}

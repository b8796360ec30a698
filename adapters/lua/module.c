/* What `require "heapcensus"` gives. See docs/lua.md. */
#include "adapters/lua/module.h"

#include <stdlib.h>

#include "adapters/lua/recording/anchor.h"
#include "adapters/lua/recording/interrupts.h"
#include "heapcensus/lua.h"

/* NULL if a census or a stop may go ahead. */
static const char *obstacle(const hcen_lua_recording *recording) {
  if (!recording) return "not recording";
  return recording->is_busy ? "a census is under way" : NULL;
}

static const char *stop_recording(lua_State *L, bool is_closing) {
  hcen_lua_recording *recording = hcen_lua_recording_of(L);
  const char *refusal = obstacle(recording);
  if (refusal) return refusal;
  hcen_lua_anchor_of(L)->recording = NULL;
  hcen_lua_recording_close(recording, L, is_closing);
  return NULL;
}

/* ---- Where Lua calls in unasked ---- */

static int at_close(lua_State *L) {
  hcen_lua_anchor *anchor = hcen_lua_anchor_of(L);
  hcen_lua_recording *recording = anchor->recording;
  anchor->is_closed = true;
  /* One of the finalizers that a census runs has closed the state. */
  if (recording) recording->is_busy = false;
  stop_recording(L, true);
  return 0;
}

/* os.exit does not close the Lua state unless it is asked to. */
static int stop_and_exit(lua_State *L) {
  if (!HCEN_LUA_EXITS_WITH_BOOLEAN || !lua_isboolean(L, 1))
    (void)luaL_optinteger(L, 1, 0);
  stop_recording(L, false);
  lua_pushvalue(L, lua_upvalueindex(1));
  lua_insert(L, 1);
  lua_call(L, lua_gettop(L) - 1, LUA_MULTRET);
  return lua_gettop(L);
}

/* ---- Starting ---- */

static const char *start_recording(lua_State *L, const hcen_options *options,
                                   hcen_error *error) {
  hcen_lua_anchor *anchor = hcen_lua_anchor_of(L);
  if (anchor && anchor->recording) return "already recording";
  /* In lua_close no new finalizer would run, so nothing could stop it. */
  if ((anchor && anchor->is_closed) || lua_gc(L, LUA_GCCOUNT, 0) < 0)
    return "cannot start in a finalizer";
  if (!anchor) {
    anchor = hcen_lua_make_anchor(L, at_close);
    hcen_lua_wrap(L, LUA_OSLIBNAME, "exit", stop_and_exit);
  }
  if (options->sample_ns || options->signal) hcen_lua_hide_our_hook(L);
  anchor->recording = hcen_lua_recording_open(L, options, error);
  return anchor->recording ? NULL : error->message;
}

/* ---- The module's functions ---- */

static int answer(lua_State *L, const char *failure) {
  if (!failure) {
    lua_pushboolean(L, true);
    return 1;
  }
  lua_pushnil(L);
  lua_pushstring(L, failure);
  return 2;
}

int hcen_lua_call_start(lua_State *L) {
  const char *text = luaL_optstring(L, 1, "");
  hcen_options options = {.size = sizeof options};
  hcen_error error;
  if (hcen_options_parse(text, &options, NULL, 0, &error) != HCEN_OK)
    return answer(L, error.message);
  return answer(L, start_recording(L, &options, &error));
}

int hcen_lua_call_start_if_asked(lua_State *L) {
  hcen_options options = {.size = sizeof options};
  hcen_error error;
  if (hcen_lua_recording_of(L)) return answer(L, NULL);
  if (hcen_options_from_env(&options, NULL, 0))
    return answer(L, start_recording(L, &options, &error));
  return answer(L, getenv("HEAPCENSUS") ? "HEAPCENSUS cannot be used" : NULL);
}

int hcen_lua_call_stop(lua_State *L) {
  return answer(L, stop_recording(L, false));
}

int hcen_lua_call_census(lua_State *L) {
  hcen_lua_recording *recording = hcen_lua_recording_of(L);
  const char *refusal = obstacle(recording);
  return answer(L, refusal ? refusal : hcen_lua_take_census(recording, L));
}

int hcen_lua_call_marker(lua_State *L) {
  const char *text = luaL_checkstring(L, 1);
  hcen_lua_recording *recording = hcen_lua_recording_of(L);
  if (!recording) return answer(L, obstacle(NULL));
  return answer(L, hcen_monitor_marker(recording->monitor, text) == HCEN_OK
                       ? NULL
                       : hcen_lua_last_failure(recording));
}

void hcen_lua_push_module(lua_State *L) {
  static const luaL_Reg functions[] = {{"start", hcen_lua_call_start},
                                       {"stop", hcen_lua_call_stop},
                                       {"census", hcen_lua_call_census},
                                       {"marker", hcen_lua_call_marker}};
  lua_newtable(L);
  for (size_t i = 0; i < sizeof functions / sizeof *functions; i++) {
    lua_pushcfunction(L, functions[i].func);
    lua_setfield(L, -2, functions[i].name);
  }
}

int luaopen_heapcensus(lua_State *L) {
  lua_CFunction twin = hcen_lua_find_twin(L);
  if (twin) return twin(L);
  hcen_lua_call_start_if_asked(L);
  hcen_lua_push_module(L);
  return 1;
}

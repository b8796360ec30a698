/* What `require "heapcensus"` gives. See docs/lua.md. */
#include <lauxlib.h>
#include <lualib.h>

#include "adapters/lua/recording.h"

#if LUA_VERSION_NUM != 504
#error "This adapter is for Lua 5.4."
#endif

/* One for each Lua state, made when it first records: a userdata that the
 * registry holds under the address of MODULE_KEY. */
typedef struct module {
  hcen_lua_safe_points points;
  hcen_lua_recording *recording;
} module;

static const char MODULE_KEY;

static module *find_module(lua_State *L) {
  lua_rawgetp(L, LUA_REGISTRYINDEX, &MODULE_KEY);
  module *found = lua_touserdata(L, -1);
  lua_pop(L, 1);
  return found;
}

static hcen_lua_recording *find_recording(lua_State *L) {
  const module *found = find_module(L);
  return found ? found->recording : NULL;
}

/* NULL if a census or a stop may go ahead. */
static const char *obstacle(const hcen_lua_recording *recording) {
  if (!recording) return "not recording";
  return hcen_lua_recording_is_busy(recording) ? "a census is under way" : NULL;
}

static const char *stop_recording(lua_State *L) {
  hcen_lua_recording *recording = find_recording(L);
  const char *refusal = obstacle(recording);
  if (refusal) return refusal;
  find_module(L)->recording = NULL;
  hcen_lua_recording_close(recording, L);
  return NULL;
}

/* ---- Where Lua calls in unasked ---- */

static void at_safe_point(lua_State *L, lua_Debug *event) {
  (void)event;
  lua_sethook(L, NULL, 0, 0);
  hcen_lua_recording *recording = find_recording(L);
  if (!obstacle(recording)) hcen_lua_record_what_is_due(recording, L);
}

static int at_close(lua_State *L) {
  stop_recording(L);
  return 0;
}

/* Finalizers run in the running thread: the only news of one resumed from C. */
static int after_collection(lua_State *L) {
  const module *self = find_module(L);
  if (self && self->points.census_due)
    hcen_lua_interrupt_thread(&self->points, L);
  /* Setting the metatable again earns another finalization. */
  if (lua_getmetatable(L, 1)) lua_setmetatable(L, 1);
  return 0;
}

/* os.exit does not close the Lua state unless it is asked to. */
static int stop_and_exit(lua_State *L) {
  if (!lua_isboolean(L, 1)) luaL_optinteger(L, 1, 0);
  stop_recording(L);
  lua_pushvalue(L, lua_upvalueindex(1));
  lua_insert(L, 1);
  lua_call(L, lua_gettop(L) - 1, LUA_MULTRET);
  return lua_gettop(L);
}

/* ---- Starting ---- */

static void set_finalizer(lua_State *L, lua_CFunction finalizer) {
  lua_createtable(L, 0, 1);
  lua_pushcfunction(L, finalizer);
  lua_setfield(L, -2, "__gc");
  lua_setmetatable(L, -2);
}

static void wrap_exit(lua_State *L) {
  int top = lua_gettop(L);
  luaL_getsubtable(L, LUA_REGISTRYINDEX, LUA_LOADED_TABLE);
  if (lua_getfield(L, -1, LUA_OSLIBNAME) == LUA_TTABLE &&
      lua_getfield(L, -1, "exit") == LUA_TFUNCTION) {
    lua_pushcclosure(L, stop_and_exit, 1);
    lua_setfield(L, -2, "exit");
  }
  lua_settop(L, top);
}

static module *new_module(lua_State *L) {
  module *self = lua_newuserdatauv(L, sizeof *self, 1);
  self->recording = NULL;
  hcen_lua_safe_points_init(L, &self->points, at_safe_point);
  lua_setiuservalue(L, -2, 1);
  set_finalizer(L, at_close);
  lua_rawsetp(L, LUA_REGISTRYINDEX, &MODULE_KEY);

  lua_newuserdatauv(L, 0, 0);
  set_finalizer(L, after_collection);
  lua_pop(L, 1);
  hcen_lua_follow_coroutines(L, &self->points);
  wrap_exit(L);
  return self;
}

static const char *start_recording(lua_State *L,
                                   const hcen_lua_options *options,
                                   hcen_error *error) {
  /* In lua_close no new finalizer would run, so nothing could stop it. */
  if (lua_gc(L, LUA_GCCOUNT) < 0) return "cannot start in a finalizer";
  module *self = find_module(L);
  if (!self) self = new_module(L);
  if (self->recording) return "already recording";
  self->recording =
      hcen_lua_recording_open(L, options, &self->points, &MODULE_KEY, error);
  return self->recording ? NULL : error->message;
}

/* Gives `options` its defaults; returns the one option that is Lua's own. */
static hcen_option prepare_options(hcen_lua_options *options) {
  *options =
      (hcen_lua_options){.common.size = sizeof options->common, .periodic = 1};
  return (hcen_option){"periodic", HCEN_OPTION_SWITCH, NULL,
                       &options->periodic};
}

/* ---- The module's functions ---- */

static int answer(lua_State *L, const char *failure) {
  if (!failure) {
    lua_pushboolean(L, true);
    return 1;
  }
  luaL_pushfail(L);
  lua_pushstring(L, failure);
  return 2;
}

static int start(lua_State *L) {
  const char *text = luaL_optstring(L, 1, "");
  hcen_lua_options options;
  hcen_option own = prepare_options(&options);
  hcen_error error;
  if (hcen_options_parse(text, &options.common, &own, 1, &error) != HCEN_OK)
    return answer(L, error.message);
  return answer(L, start_recording(L, &options, &error));
}

static int stop(lua_State *L) { return answer(L, stop_recording(L)); }

static int census(lua_State *L) {
  hcen_lua_recording *recording = find_recording(L);
  const char *refusal = obstacle(recording);
  return answer(L, refusal ? refusal : hcen_lua_record_census(recording, L));
}

static int marker(lua_State *L) {
  const char *text = luaL_checkstring(L, 1);
  hcen_lua_recording *recording = find_recording(L);
  return answer(
      L, recording ? hcen_lua_record_marker(recording, text) : obstacle(NULL));
}

HCEN_API int luaopen_heapcensus(lua_State *L);

int luaopen_heapcensus(lua_State *L) {
  static const luaL_Reg functions[] = {{"start", start},
                                       {"stop", stop},
                                       {"census", census},
                                       {"marker", marker},
                                       {NULL, NULL}};
  luaL_newlib(L, functions);
  hcen_lua_options options;
  hcen_option own = prepare_options(&options);
  hcen_error error;
  if (hcen_options_from_env(&options.common, &own, 1))
    start_recording(L, &options, &error);
  return 1;
}

#include "adapters/lua/safe_points.h"

#include <lauxlib.h>
#include <lualib.h>

void hcen_lua_safe_points_init(lua_State *L, hcen_lua_safe_points *points,
                               lua_Hook hook) {
  *points = (hcen_lua_safe_points){.hook = hook, .home = L};
  lua_rawgeti(L, LUA_REGISTRYINDEX, LUA_RIDX_MAINTHREAD);
  points->main_thread = lua_tothread(L, -1);
  lua_pop(L, 1);
  points->keeper = lua_newthread(L);
  lua_pushthread(L);
  lua_xmove(L, points->keeper, 1);
}

void hcen_lua_interrupt_thread(const hcen_lua_safe_points *points,
                               lua_State *thread) {
  /* Stopping at a return too gives a C function its own share of time. */
  if (thread && !lua_gethook(thread))
    lua_sethook(thread, points->hook, LUA_MASKCOUNT | LUA_MASKRET, 1);
}

void hcen_lua_interrupt_if_due(const hcen_lua_safe_points *points) {
  if (!points->census_due && !points->sample_due) return;
  hcen_lua_interrupt_thread(points, points->resumed);
  hcen_lua_interrupt_thread(points, points->home);
  hcen_lua_interrupt_thread(points, points->main_thread);
}

lua_State *hcen_lua_resumer_of(const hcen_lua_safe_points *points,
                               const lua_State *thread) {
  for (int index = lua_gettop(points->keeper); index > 1; index -= 2)
    if (lua_tothread(points->keeper, index) == thread)
      return lua_tothread(points->keeper, index - 1);
  return NULL;
}

/* ---- coroutine.resume and coroutine.wrap, as the manual has them ---- */

static void switch_to(hcen_lua_safe_points *points, lua_State *resumed) {
  atomic_store_explicit(&points->resumed, resumed, memory_order_relaxed);
  atomic_signal_fence(memory_order_seq_cst);
  hcen_lua_interrupt_if_due(points);
}

/* lua_resume for the coroutine at `index`, with a note that it is running. */
static int resume_noted(lua_State *L, int index, int arguments, int *results) {
  hcen_lua_safe_points *points = lua_touserdata(L, lua_upvalueindex(1));
  lua_State *coroutine = lua_tothread(L, index);
  if (!lua_checkstack(points->keeper, 2))
    return lua_resume(coroutine, L, arguments, results);

  int kept = lua_gettop(points->keeper);
  lua_State *outer = points->resumed;
  lua_pushthread(L);
  lua_pushvalue(L, index);
  lua_xmove(L, points->keeper, 2);
  switch_to(points, coroutine);
  int status = lua_resume(coroutine, L, arguments, results);
  switch_to(points, outer);
  lua_settop(points->keeper, kept);
  return status;
}

/* Swaps the arguments on top of the stack for what the coroutine at `index`
 * yields or returns, or else for an error. Returns whether all went well. */
static bool run_coroutine(lua_State *L, int index, int arguments) {
  lua_State *coroutine = lua_tothread(L, index);
  if (!lua_checkstack(coroutine, arguments)) {
    lua_settop(L, -arguments - 1);
    lua_pushliteral(L, "too many arguments to resume");
    return false;
  }
  lua_xmove(L, coroutine, arguments);
  int results = 0;
  int status = resume_noted(L, index, arguments, &results);
  bool succeeded = status == LUA_OK || status == LUA_YIELD;
  if (succeeded && !lua_checkstack(L, results + 1)) {
    lua_pop(coroutine, results);
    lua_pushliteral(L, "too many results to resume");
    return false;
  }
  lua_xmove(coroutine, L, succeeded ? results : 1);
  return succeeded;
}

static int resume(lua_State *L) {
  luaL_checktype(L, 1, LUA_TTHREAD);
  lua_pushboolean(L, run_coroutine(L, 1, lua_gettop(L) - 1));
  lua_replace(L, 1);
  return lua_gettop(L);
}

static int close_coroutine(lua_State *coroutine, lua_State *from) {
#if LUA_VERSION_RELEASE_NUM >= 50406
  return lua_closethread(coroutine, from);
#elif LUA_VERSION_RELEASE_NUM == 50405
  return lua_resetthread(coroutine, from);
#else
  (void)from;
  return lua_resetthread(coroutine);
#endif
}

static int call_wrapped(lua_State *L) {
  if (run_coroutine(L, lua_upvalueindex(2), lua_gettop(L)))
    return lua_gettop(L);
  lua_State *coroutine = lua_tothread(L, lua_upvalueindex(2));
  int status = lua_status(coroutine);
  if (status != LUA_OK && status != LUA_YIELD) {
    /* Its to-be-closed variables may replace the error. */
    status = close_coroutine(coroutine, L);
    lua_xmove(coroutine, L, 1);
  }
  if (status != LUA_ERRMEM && lua_type(L, -1) == LUA_TSTRING) {
    luaL_where(L, 1);
    lua_rotate(L, -2, 1);
    lua_concat(L, 2);
  }
  return lua_error(L);
}

bool hcen_lua_is_wrapped_coroutine(lua_State *L, int index) {
  return lua_tocfunction(L, index) == call_wrapped;
}

static int wrap(lua_State *L) {
  luaL_checktype(L, 1, LUA_TFUNCTION);
  lua_pushvalue(L, lua_upvalueindex(1));
  lua_State *coroutine = lua_newthread(L);
  lua_pushvalue(L, 1);
  lua_xmove(L, coroutine, 1);
  lua_pushcclosure(L, call_wrapped, 2);
  return 1;
}

/* With the library in use, then a fresh copy of it, on top of the stack. */
static void replace_if_stock(lua_State *L, hcen_lua_safe_points *points,
                             const char *name, lua_CFunction replacement) {
  lua_getfield(L, -2, name);
  lua_getfield(L, -2, name);
  bool is_stock = lua_rawequal(L, -1, -2);
  lua_pop(L, 2);
  if (!is_stock) return;
  lua_pushlightuserdata(L, points);
  lua_pushcclosure(L, replacement, 1);
  lua_setfield(L, -3, name);
}

void hcen_lua_follow_coroutines(lua_State *L, hcen_lua_safe_points *points) {
  int top = lua_gettop(L);
  luaL_getsubtable(L, LUA_REGISTRYINDEX, LUA_LOADED_TABLE);
  if (lua_getfield(L, -1, LUA_COLIBNAME) == LUA_TTABLE) {
    lua_pushcfunction(L, luaopen_coroutine);
    lua_call(L, 0, 1);
    replace_if_stock(L, points, "resume", resume);
    replace_if_stock(L, points, "wrap", wrap);
  }
  lua_settop(L, top);
}

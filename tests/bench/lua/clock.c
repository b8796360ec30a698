/* A Lua module that is one function: the wall clock, in seconds. */
#include <lua.h>
#include <time.h>

static int now(lua_State *L) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  lua_pushnumber(L, (double)time.tv_sec + (double)time.tv_nsec / 1e9);
  return 1;
}

__attribute__((visibility("default"))) int luaopen_clock(lua_State *L);

int luaopen_clock(lua_State *L) {
  lua_pushcfunction(L, now);
  return 1;
}

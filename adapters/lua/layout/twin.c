/* Lua 5.1 and LuaJIT look for modules in one folder, but share no layout. */
#include "adapters/lua/layout/layout.h"

#if LUA_VERSION_NUM == 501 && !defined LUA_JITLIBNAME
#include <dlfcn.h>
#include <string.h>

lua_CFunction hcen_lua_find_twin(lua_State *L) {
  static const char here;
  Dl_info module;
  if (!dlsym(RTLD_DEFAULT, "luaJIT_setmode") || !dladdr(&here, &module))
    return NULL;
  const char *slash = strrchr(module.dli_fname, '/');
  lua_pushlstring(L, module.dli_fname,
                  slash ? (size_t)(slash + 1 - module.dli_fname) : 0);
  lua_pushliteral(L, "heapcensus-luajit.so");
  lua_concat(L, 2);
  void *twin = dlopen(lua_tostring(L, -1), RTLD_NOW);
  lua_pop(L, 1);
  /* Without one, recording is refused and all else works. */
  return twin ? (lua_CFunction)dlsym(twin, "luaopen_heapcensus") : NULL;
}

#else

lua_CFunction hcen_lua_find_twin(lua_State *L) {
  (void)L;
  return NULL;
}

#endif

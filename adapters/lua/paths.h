/* Holder paths, spelled as a Lua programmer would: _G.cache.sessions[*].user.
 *
 * A path is always true as far as it goes. Their number is bounded over a whole
 * run: keys that are not worth naming become [*], and a path that repeats a
 * name, grows too long or finds no room ends in "...", for all below it. */
#ifndef HCEN_LUA_PATHS_H
#define HCEN_LUA_PATHS_H

#include "adapters/lua/sites.h"

typedef enum hcen_lua_step_kind {
  HCEN_LUA_ROOT,      /* _G */
  HCEN_LUA_FIELD,     /* .name or ["a name"] */
  HCEN_LUA_GLOBAL,    /* The same, in a table that has many names by nature. */
  HCEN_LUA_ELEMENT,   /* [*] */
  HCEN_LUA_LINK,      /* <metatable> */
  HCEN_LUA_UPVALUE,   /* <upvalue name> */
  HCEN_LUA_LOCAL,     /* <local name> */
  HCEN_LUA_ROOT_LOCAL /* local name */
} hcen_lua_step_kind;

typedef struct hcen_lua_step {
  hcen_lua_step_kind kind;
  const char *name;  /* It must stay where it is until the walk is over. */
  size_t length;     /* Of a field's name, which may hold any bytes. */
  uint64_t function; /* The identity of an upvalue's or a local's function. */
} hcen_lua_step;

typedef struct hcen_lua_paths hcen_lua_paths;
typedef struct hcen_lua_path hcen_lua_path;

/* `domain` is described by `sites`. NULL if memory runs out. */
hcen_lua_paths *hcen_lua_paths_new(hcen_lua_sites *sites, hcen_domain *domain);
void hcen_lua_paths_free(hcen_lua_paths *paths);

/* Returns the empty path, and forgets where the last walk's names were. */
hcen_lua_path *hcen_lua_paths_begin_walk(hcen_lua_paths *paths);

/* Never NULL: for want of memory it returns `parent`. */
hcen_lua_path *hcen_lua_path_step(hcen_lua_paths *paths, hcen_lua_path *parent,
                                  const hcen_lua_step *step);

/* The path's key in a row of the recorder. */
uint64_t hcen_lua_path_key(const hcen_lua_path *path);

#endif

/* Names the class that a metatable stands for.
 *
 * Some say their own name: Lua's `__name`, Penlight's and middleclass's. Others
 * are named after a variable, field or module that holds them. Those are found
 * by a survey of the heap's upper levels, once in a walk and only if needed. */
#ifndef HCEN_LUA_CLASSES_H
#define HCEN_LUA_CLASSES_H

#include "adapters/lua/program/births.h"

/* Set the first four and the map's allocator, and zero the rest. */
typedef struct hcen_lua_classes {
  const lua_State *main;
  const hcen_lua_frame *running; /* With its true position; or NULL. */
  hcen_lua_program *program;
  const hcen_lua_births *births;
  hcen_lua_map candidates;
  bool has_surveyed;
} hcen_lua_classes;

typedef struct hcen_lua_class {
  const char *name; /* NULL if it has none. It lasts as long as the walk. */
  hcen_lua_place place;
} hcen_lua_class;

/* `object` is a table or userdata with that metatable. */
hcen_lua_class hcen_lua_find_class(hcen_lua_classes *classes,
                                   const void *object, const void *metatable);

#endif

/* A look at the names in the heap's upper levels, where a program keeps its
 * classes. It follows every name, but only a few elements of each container, so
 * its cost has a bound whatever the size of the heap. */
#ifndef HCEN_LUA_SURVEY_H
#define HCEN_LUA_SURVEY_H

#include "adapters/lua/program/program.h"

typedef enum hcen_lua_naming {
  HCEN_LUA_BY_CODE,   /* A word: a field, an upvalue or a chunk's local. */
  HCEN_LUA_BY_MODULE, /* A key of package.loaded. */
  HCEN_LUA_BY_HOST    /* A key of the registry, which may be no word. */
} hcen_lua_naming;

typedef struct hcen_lua_survey_config {
  const lua_State *main;
  const hcen_lua_frame *running; /* With its true position; or NULL. */
  const hcen_lua_program *program;
  /* Gets each table that is held under a name. */
  void (*take)(void *context, const void *table, const char *name,
               hcen_lua_naming naming);
  void *context;
} hcen_lua_survey_config;

void hcen_lua_survey(const hcen_lua_survey_config *config);

#endif

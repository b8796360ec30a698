/* Lua's functions have no names of their own; this looks for a fitting one. */
#ifndef HCEN_LUA_FUNCTION_NAMES_H
#define HCEN_LUA_FUNCTION_NAMES_H

#include "adapters/lua/program/program.h"
#include "adapters/lua/stacks/running.h"

/* Names the function of a frame of the running stack. A C function may be left
 * with an empty name. */
void hcen_lua_name_function(hcen_lua_program *program,
                            const hcen_lua_threads *threads,
                            const hcen_lua_frame *frame,
                            char name[HCEN_LUA_NAME_SIZE]);

#endif

/* A trace knows its place only at its exits. From the last of those, this reads
 * on to the first instruction that would ask for the block, also in the
 * functions that are called on the way, as far as their values can be told. */
#ifndef HCEN_LUA_LUAJIT_MAKING_H
#define HCEN_LUA_LUAJIT_MAKING_H

#include "adapters/lua/layout/layout.h"

/* Moves the frame's position, code and closure there, if there is one. Its
 * variables are used only if it has a closure. */
void hcen_lua_seek_making(hcen_lua_frame *frame,
                          const hcen_lua_request *request);

#endif

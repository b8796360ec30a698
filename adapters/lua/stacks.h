/* Samples Lua's stacks, each coroutine's on top of its resumer's. */
#ifndef HCEN_LUA_STACKS_H
#define HCEN_LUA_STACKS_H

#include "adapters/lua/safe_points.h"
#include "heapcensus/record.h"

typedef struct hcen_lua_stacks hcen_lua_stacks;

/* Starts sampling as `options` say. Returns NULL, with the cause in `error`, if
 * it cannot. */
hcen_lua_stacks *hcen_lua_stacks_open(hcen_recorder *recorder,
                                      const hcen_options *options,
                                      hcen_lua_safe_points *points,
                                      hcen_error *error);

/* NULL is allowed, here and below. */
void hcen_lua_stacks_close(hcen_lua_stacks *stacks);

/* In a hook: counts the running stack, if a sample is due. */
void hcen_lua_sample(hcen_lua_stacks *stacks, lua_State *L);

/* Forgets the ticks that a census took, so that no Lua code is blamed. */
void hcen_lua_drop_sample(hcen_lua_stacks *stacks);

#endif

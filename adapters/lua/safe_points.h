/* Gets Lua to stop where its API may be used, at no cost until then.
 *
 * A hook that stays set halves the interpreter's speed, so one is set only when
 * there is work, and removes itself. Hooks belong to one coroutine; to know
 * which is running, coroutine.resume and coroutine.wrap are replaced. */
#ifndef HCEN_LUA_SAFE_POINTS_H
#define HCEN_LUA_SAFE_POINTS_H

#include <lua.h>
#include <stdatomic.h>
#include <stdbool.h>

typedef struct hcen_lua_safe_points {
  lua_Hook hook;
  lua_State *main_thread;
  lua_State *home; /* The thread that loaded the module. */
  /* A thread whose stack keeps alive the ones named here: `home`, then the
   * resumer and the resumed of each resume that is under way. */
  lua_State *keeper;
  lua_State *_Atomic resumed;
  atomic_bool census_due;
  atomic_bool sample_due;
} hcen_lua_safe_points;

/* Pushes the keeper, which must be kept for as long as the Lua state lives, as
 * must `points`. `hook` has to remove itself. May raise a memory error. */
void hcen_lua_safe_points_init(lua_State *L, hcen_lua_safe_points *points,
                               lua_Hook hook);

/* Replaces the two functions, unless the host has put its own there. May raise
 * a memory error. */
void hcen_lua_follow_coroutines(lua_State *L, hcen_lua_safe_points *points);

/* Whether the value came from our coroutine.wrap. */
bool hcen_lua_is_wrapped_coroutine(lua_State *L, int index);

/* Have the hook called soon in one thread, or in whichever is running, unless
 * it has another hook. Fit for an allocator, or a signal on Lua's own thread.
 */
void hcen_lua_interrupt_thread(const hcen_lua_safe_points *points,
                               lua_State *thread);
void hcen_lua_interrupt_if_due(const hcen_lua_safe_points *points);

/* The thread that waits for `thread` to yield, or NULL if none is known. */
lua_State *hcen_lua_resumer_of(const hcen_lua_safe_points *points,
                               const lua_State *thread);

#endif

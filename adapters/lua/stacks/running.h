/* Finds the coroutine that is running, and those that wait for it, without
 * replacing any of Lua's functions.
 *
 * From the main thread, each resumer is in a C function that has the next among
 * its arguments or upvalues. One that the host resumes can be found only by
 * looking through all threads, which the allocator lists here. */
#ifndef HCEN_LUA_RUNNING_H
#define HCEN_LUA_RUNNING_H

#include <stdatomic.h>

#include "adapters/lua/base/map.h"
#include "adapters/lua/layout/layout.h"

enum { HCEN_LUA_MOST_NESTED = 256 };

typedef struct hcen_lua_threads {
  const lua_State *main;
  hcen_lua_map blocks;
  atomic_bool blocks_are_locked; /* Against a signal handler. */
  atomic_size_t count;
  bool has_lost_some;     /* For want of memory. */
  size_t credit;          /* How many threads may be looked at. */
  const void *last_found; /* The block of one that the host resumed. */
  bool host_resumes;
  bool has_missed;
  size_t depth;
  const lua_State *nested[HCEN_LUA_MOST_NESTED]; /* From the main thread. */
} hcen_lua_threads;

/* A block that may come to hold a thread has been made. It is zeroed. */
void hcen_lua_add_new_thread(hcen_lua_threads *threads, void *block);
void hcen_lua_add_thread(hcen_lua_threads *threads, const void *block);
void hcen_lua_remove_thread(hcen_lua_threads *threads, const void *block);

/* Fills `nested` and returns its last. `known` is that, or NULL. Each call may
 * look at `effort` threads, on average. */
const lua_State *hcen_lua_find_running(hcen_lua_threads *threads,
                                       const lua_State *known, size_t effort);

/* Calls `take` for the main thread and each active one. Fit for a signal
 * handler on Lua's own thread, so it may leave some out. */
void hcen_lua_each_active(hcen_lua_threads *threads,
                          void (*take)(void *context, const lua_State *thread),
                          void *context);

/* The frames of `nested`, innermost first, without the calls that resume. */
typedef struct hcen_lua_cursor {
  const hcen_lua_threads *threads;
  size_t threads_left;
  hcen_lua_frame frame;
} hcen_lua_cursor;

bool hcen_lua_first_frame(const hcen_lua_threads *threads,
                          hcen_lua_cursor *cursor);
bool hcen_lua_next_frame(hcen_lua_cursor *cursor);

#endif

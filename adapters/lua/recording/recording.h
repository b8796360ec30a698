/* The recording of one Lua state, and what the monitor asks of it. */
#ifndef HCEN_LUA_RECORDING_H
#define HCEN_LUA_RECORDING_H

#include <stdatomic.h>
#include <sys/types.h>

#include "adapters/lua/heap/walk.h"
#include "adapters/lua/layout/footprint.h"
#include "adapters/lua/stacks/stacks.h"

/* The wrapper around Lua's allocator. */
typedef struct hcen_lua_watch {
  lua_Alloc allocate;
  void *allocator;
  bool is_on;
  int64_t left;             /* Bytes until it next looks up. */
  int64_t stride;           /* What that started from. */
  size_t attention;         /* How much more it looks at new objects. */
  size_t credit;            /* How much it may be asked to. */
  uint64_t allocated_bytes; /* Before this stride. */
  hcen_countdown countdown;
  hcen_lua_footprint footprint;
} hcen_lua_watch;

/* What a census needs to know of the call that it is taken in. */
typedef struct hcen_lua_moment {
  const lua_State *running;        /* NULL if it must be looked for. */
  const hcen_lua_request *request; /* NULL outside the allocator. */
  bool has_collected;
  bool is_closing;
} hcen_lua_moment;

typedef struct hcen_lua_recording {
  hcen_lua_watch watch;
  hcen_survivors *survivors;
  hcen_monitor *monitor;
  atomic_bool is_busy; /* Nothing may begin, not even in a signal handler. */
  hcen_lua_moment moment;
  hcen_lua_totals *last_totals; /* In a page that snapshots share. */
  uint64_t last_allocation_ns;
  pid_t process;
  bool has_noted_script;
  struct hcen_lua_listener *_Atomic listener;
  hcen_lua_program program;
  hcen_lua_stacks stacks;
  hcen_lua_threads threads;
  hcen_lua_births births;
} hcen_lua_recording;

/* NULL on failure, which has been reported. */
hcen_lua_recording *hcen_lua_recording_open(lua_State *L,
                                            const hcen_options *options,
                                            hcen_error *error);

/* `is_closing`: this is within lua_close. */
void hcen_lua_recording_close(hcen_lua_recording *recording, lua_State *L,
                              bool is_closing);

/* Collects and counts. Returns NULL, or why it did not. */
const char *hcen_lua_take_census(hcen_lua_recording *recording, lua_State *L);

/* Does what the monitor has due. The heap must be fit to be read. */
void hcen_lua_poll(hcen_lua_recording *recording, hcen_lua_moment moment);

const char *hcen_lua_last_failure(const hcen_lua_recording *recording);

#endif

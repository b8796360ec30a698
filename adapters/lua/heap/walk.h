/* Counts all that the program can reach, breadth first. It only reads Lua's
 * heap, so it needs no collection and runs no finalizer or metamethod. */
#ifndef HCEN_LUA_WALK_H
#define HCEN_LUA_WALK_H

#include "adapters/lua/program/births.h"
#include "adapters/lua/stacks/running.h"
#include "heapcensus/monitor.h"

typedef struct hcen_lua_walk_config {
  hcen_lua_program *program;
  const hcen_lua_births *births;
  hcen_lua_threads *threads; /* After hcen_lua_find_running. */
  hcen_allocator allocator;
  /* NULL counts nothing, but learns the code and lists the threads. */
  const hcen_frames *frames;
  hcen_survivors *survivors;
  const hcen_lua_request *request; /* NULL outside the allocator. */
  bool has_collected;
  bool collector_is_stopped;
} hcen_lua_walk_config;

typedef struct hcen_lua_totals {
  uint64_t bytes;
  uint64_t bytes_on_stacks; /* What no lasting root holds. */
} hcen_lua_totals;

/* False if memory ran out. */
bool hcen_lua_walk(const hcen_lua_walk_config *config, hcen_lua_totals *totals);

#endif

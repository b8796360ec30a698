/* Turns the running stack into a sample, or into the line that allocates. The
 * stack is the one that hcen_lua_find_running found last. */
#ifndef HCEN_LUA_STACKS_H
#define HCEN_LUA_STACKS_H

#include "adapters/lua/program/program.h"
#include "adapters/lua/stacks/running.h"
#include "heapcensus/sampler.h"

typedef struct hcen_lua_stacks {
  hcen_lua_program *program;
  const hcen_lua_threads *threads;
  hcen_lua_map functions;
} hcen_lua_stacks;

/* Fills `addresses`, innermost first, and returns how many. `request` is NULL
 * outside the allocator. */
size_t hcen_lua_list_stack(hcen_lua_stacks *stacks,
                           const hcen_lua_request *request, uint64_t *addresses,
                           size_t capacity);

/* The sampler's `describe`. */
void hcen_lua_describe_address(const hcen_lua_stacks *stacks, uint64_t address,
                               hcen_call_site *out);

/* The line to blame for an allocation: the innermost of the user's, or else of
 * any file. */
typedef struct hcen_lua_site {
  hcen_lua_frame frame;
  hcen_lua_place place; /* With no file if there is no such line. */
  uint64_t number;      /* Of that line and the instruction, together. */
  bool is_exact;
} hcen_lua_site;

hcen_lua_site hcen_lua_find_site(const hcen_lua_stacks *stacks,
                                 const hcen_lua_request *request);

/* Never NULL. It lasts as long as `stacks`. */
const char *hcen_lua_function_name(hcen_lua_stacks *stacks,
                                   const hcen_lua_frame *frame);

/* Learns the main chunks among this many innermost frames. Returns whether any
 * was news. */
bool hcen_lua_learn_stack(const hcen_lua_stacks *stacks, size_t most_frames);

#endif

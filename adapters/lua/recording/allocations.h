/* What is learned from the few allocations that are looked at. The stack is
 * read before the block is made, and the block is remembered afterwards. */
#ifndef HCEN_LUA_ALLOCATIONS_H
#define HCEN_LUA_ALLOCATIONS_H

#include "adapters/lua/recording/recording.h"

/* It starts zeroed. */
typedef struct hcen_lua_note {
  bool is_wanted;
  hcen_lua_place birthplace; /* With no file, it is not noted. */
  uint64_t birth_site;
  uint64_t sampled_site;
  uint64_t weight; /* Zero if it is not to be followed. */
} hcen_lua_note;

/* A chunk makes its classes and containers just after it is compiled, and its
 * main function may be gone by the next census. So each of these has new tables
 * and closures looked at for a while. */
void hcen_lua_expect_chunk(hcen_lua_watch *watch);
void hcen_lua_expect_setting_up(hcen_lua_watch *watch);

typedef enum hcen_lua_making {
  HCEN_LUA_MAKING_OTHER,
  HCEN_LUA_MAKING_TABLE,
  HCEN_LUA_MAKING_CLOSURE
} hcen_lua_making;

/* Looks at one, while the watch has attention left. */
void hcen_lua_attend(hcen_lua_recording *recording,
                     const hcen_lua_request *request, hcen_lua_making making,
                     hcen_lua_note *note);

/* The storage of a large table tells which line fills it, so that is not left
 * to chance. */
static inline bool hcen_lua_is_always_followed(
    const hcen_lua_request *request) {
  return request->bytes >= 8 << 10 && request->bytes % sizeof(void *) == 0 &&
         !request->is_string;
}

/* `weight` is zero if it was not drawn. A NULL `request` is one of Lua's own,
 * whose stack cannot be read. */
void hcen_lua_sample_allocation(hcen_lua_recording *recording,
                                const hcen_lua_request *request,
                                uint64_t weight, hcen_lua_note *note);

void hcen_lua_remember(hcen_lua_recording *recording, const hcen_lua_note *note,
                       const void *block, size_t bytes);

#endif

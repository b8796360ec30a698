/* Experiments on a state of our own, for hcen_lua_check_layout. Until they have
 * passed, no pointer that is read from an object may be followed. */
#ifndef HCEN_LUA_PROBE_H
#define HCEN_LUA_PROBE_H

#include "adapters/lua/layout/layout.h"

enum { HCEN_LUA_PROBED_BLOCKS = 64 };

/* The blocks that the state has gained since `count` was set to zero. */
typedef struct hcen_lua_probe {
  lua_Alloc allocate;
  void *allocator;
  size_t count;
  const void *blocks[HCEN_LUA_PROBED_BLOCKS];
  size_t sizes[HCEN_LUA_PROBED_BLOCKS];
} hcen_lua_probe;

/* The size of one of them, or zero. */
size_t hcen_lua_probed_size(const hcen_lua_probe *probe, const void *block);

/* The offset of the first word from `first` on that equals `wanted`, or zero.
 */
size_t hcen_lua_find_word(const void *start, size_t first, size_t limit,
                          const void *wanted);

/* The pointer at an offset. */
static inline const void *hcen_lua_word_at(const void *start, size_t offset) {
  return *(const void *const *)((const char *)start + offset);
}

/* Finds where LuaJIT's allocator lists its memory, before that has grown. */
void hcen_lua_probe_arena(const hcen_lua_probe *probe);

/* Fills hcen_lua_findings and hcen_lua_sizes. The libraries are open and the
 * collector is stopped. Returns NULL, or what is not as expected. */
const char *hcen_lua_probe_state(lua_State *L, hcen_lua_probe *probe);

#endif

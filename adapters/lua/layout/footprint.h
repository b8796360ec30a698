/* How much memory lies behind the bytes that Lua counts. Stock Lua's comes from
 * malloc, which rounds each block up. LuaJIT maps its own: large blocks one by
 * one, and the rest in segments. */
#ifndef HCEN_LUA_FOOTPRINT_H
#define HCEN_LUA_FOOTPRINT_H

#include "adapters/lua/layout/layout.h"
#include "heapcensus/monitor.h"

typedef struct hcen_lua_footprint {
  const void *arena; /* LuaJIT's own allocator, or NULL for malloc. */
  /* Of the blocks since the recording began: malloc's padding, or what the
   * arena has mapped apart. */
  int64_t bytes;
} hcen_lua_footprint;

void hcen_lua_footprint_open(hcen_lua_footprint *footprint, lua_Alloc allocate,
                             const void *allocator);

/* `sizes->used_bytes` must be set. */
void hcen_lua_measure_footprint(const hcen_lua_footprint *footprint,
                                hcen_heap_sizes *sizes);

/* Whether the arena has mapped this live block apart. */
bool hcen_lua_is_mapped_apart(const void *block);

/* The C library's: a word before each block, and a multiple of two words. */
static inline int64_t hcen_lua_padding(const hcen_lua_footprint *footprint,
                                       size_t bytes) {
  if (HCEN_LUA_HAS_TRACES && footprint->arena) return 0;
  return (int64_t)(sizeof(size_t) +
                   (sizeof(size_t) - bytes) % (2 * sizeof(size_t)));
}

static inline int64_t hcen_lua_beyond(const hcen_lua_footprint *footprint,
                                      const void *block, size_t bytes) {
  enum { LEAST_MAPPED_APART = 64 << 10 };
  return footprint->arena && bytes >= LEAST_MAPPED_APART &&
                 hcen_lua_is_mapped_apart(block)
             ? (int64_t)bytes
             : hcen_lua_padding(footprint, bytes);
}

static inline void hcen_lua_footprint_gain(hcen_lua_footprint *footprint,
                                           const void *block, size_t bytes) {
  footprint->bytes += hcen_lua_beyond(footprint, block, bytes);
}

static inline void hcen_lua_footprint_lose(hcen_lua_footprint *footprint,
                                           const void *block, size_t bytes) {
  footprint->bytes -= hcen_lua_beyond(footprint, block, bytes);
}

static inline void hcen_lua_footprint_gain_small(hcen_lua_footprint *footprint,
                                                 size_t bytes) {
  footprint->bytes += hcen_lua_padding(footprint, bytes);
}

static inline void hcen_lua_footprint_lose_small(hcen_lua_footprint *footprint,
                                                 size_t bytes) {
  footprint->bytes -= hcen_lua_padding(footprint, bytes);
}

#endif

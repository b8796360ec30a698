#include "adapters/lua/layout/footprint.h"

#include "adapters/lua/layout/probe.h"

enum { ARENA_WORDS = 128, FARTHEST_ARENA_IN_SEGMENT = 64 };

typedef struct segment {
  const char *start;
  size_t bytes;
  const struct segment *next;
} segment;

static lua_Alloc arena_allocator;
static size_t segments_in_arena;

/* A new arena lies at the start of its only segment. */
void hcen_lua_probe_arena(const hcen_lua_probe *probe) {
  const char *arena = HCEN_LUA_HAS_TRACES ? probe->allocator : NULL;
  if (!arena) return;
  for (size_t word = 1; word < ARENA_WORDS; word++) {
    uintptr_t start = (uintptr_t)hcen_lua_word_at(arena, word * sizeof arena);
    if ((uintptr_t)arena - start - 1 >= FARTHEST_ARENA_IN_SEGMENT) continue;
    arena_allocator = probe->allocate;
    segments_in_arena = word * sizeof arena;
    return;
  }
}

void hcen_lua_footprint_open(hcen_lua_footprint *footprint, lua_Alloc allocate,
                             const void *allocator) {
  *footprint = (hcen_lua_footprint){
      .arena = allocate == arena_allocator ? allocator : NULL};
}

/* The two words before it: what precedes the block, and its size with flags. */
bool hcen_lua_is_mapped_apart(const void *block) {
  const size_t *words = block;
  return !(words[-1] & 1) && words[-2] & 1;
}

void hcen_lua_measure_footprint(const hcen_lua_footprint *footprint,
                                hcen_heap_sizes *sizes) {
  uint64_t bytes = footprint->bytes > 0 ? (uint64_t)footprint->bytes : 0;
  if (!footprint->arena) {
    sizes->heap_bytes = sizes->malloc_bytes = sizes->used_bytes + bytes;
    return;
  }
  for (const segment *part =
           (const void *)((const char *)footprint->arena + segments_in_arena);
       part; part = part->next)
    bytes += part->bytes;
  sizes->heap_bytes = bytes > sizes->used_bytes ? bytes : sizes->used_bytes;
}

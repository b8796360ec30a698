/* Many small allocations that are all freed together. */
#ifndef HCEN_READ_ARENA_H
#define HCEN_READ_ARENA_H

#include "heapcensus/common.h"

/* Zero it, then set `allocator`. */
typedef struct hcen_arena {
  const hcen_allocator *allocator;
  struct hcen_arena_chunk *chunk;
  size_t used; /* Of the newest chunk. */
} hcen_arena;

/* Zeroed memory, aligned for pointers and 64-bit numbers; or NULL. */
void *hcen_arena_allocate(hcen_arena *arena, size_t size);
void hcen_arena_free(hcen_arena *arena);

#endif

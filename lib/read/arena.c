#include "lib/read/arena.h"

#include <stdint.h>

#include "lib/base/memory.h"

enum { CHUNK_SIZE = 32 << 10 };

typedef struct hcen_arena_chunk {
  struct hcen_arena_chunk *previous;
  size_t size;
  uint64_t words[];
} hcen_arena_chunk;

void *hcen_arena_allocate(hcen_arena *arena, size_t size) {
  size = (size + sizeof(uint64_t) - 1) / sizeof(uint64_t) * sizeof(uint64_t);
  if (!arena->chunk || size > arena->chunk->size - arena->used) {
    size_t chunk_size = size > CHUNK_SIZE ? size : CHUNK_SIZE;
    hcen_arena_chunk *chunk =
        hcen_allocate(arena->allocator, sizeof *chunk + chunk_size);
    if (!chunk) return NULL;
    chunk->previous = arena->chunk;
    chunk->size = chunk_size;
    arena->chunk = chunk;
    arena->used = 0;
  }
  void *block = (char *)arena->chunk->words + arena->used;
  arena->used += size;
  return block;
}

void hcen_arena_free(hcen_arena *arena) {
  while (arena->chunk) {
    hcen_arena_chunk *chunk = arena->chunk;
    arena->chunk = chunk->previous;
    hcen_release(arena->allocator, chunk, sizeof *chunk + chunk->size);
  }
}

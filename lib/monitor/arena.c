#include "lib/monitor/arena.h"

#include <string.h>
#include <sys/mman.h>

enum { ARENA_CHUNK = 1 << 20, LARGE_BLOCK = 64 << 10, BLOCK_ALIGNMENT = 16 };

void *hcen_map_pages(size_t size) {
  /* One call is cheaper than a fault for each page of what will soon be full.
   */
  int populate = size <= ARENA_CHUNK ? MAP_POPULATE : 0;
  void *pages = mmap(NULL, size, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS | populate, -1, 0);
  return pages == MAP_FAILED ? NULL : pages;
}

static void **find_mapping(hcen_arena *arena, const void *block) {
  for (size_t i = 0; i < HCEN_MOST_ARENA_MAPPINGS; i++) {
    if (arena->mappings[i] == block) return &arena->mappings[i];
  }
  return NULL;
}

static void *take_from_arena(hcen_arena *arena, size_t size) {
  if (size >= LARGE_BLOCK) {
    void *block = hcen_map_pages(size);
    void **place = find_mapping(arena, NULL);
    if (place) *place = block;
    return block;
  }
  size = (size + BLOCK_ALIGNMENT - 1) / BLOCK_ALIGNMENT * BLOCK_ALIGNMENT;
  if (size > arena->left) {
    char *chunk = hcen_map_pages(ARENA_CHUNK);
    if (!chunk) return NULL;
    arena->next = chunk;
    arena->left = ARENA_CHUNK;
  }
  arena->left -= size;
  return arena->next + arena->left;
}

void *hcen_arena_resize(hcen_arena *arena, void *block, size_t old_size,
                        size_t new_size) {
  void **place =
      block && old_size >= LARGE_BLOCK ? find_mapping(arena, block) : NULL;
  if (place && new_size >= LARGE_BLOCK) {
    void *moved = mremap(block, old_size, new_size, MREMAP_MAYMOVE);
    return moved == MAP_FAILED ? NULL : (*place = moved);
  }
  void *resized = new_size ? take_from_arena(arena, new_size) : NULL;
  if (new_size && !resized) return NULL;
  if (block && resized) {
    memcpy(resized, block, old_size < new_size ? old_size : new_size);
  }
  if (place) {
    munmap(block, old_size);
    *place = NULL;
  }
  return resized;
}

/* Memory for a clone, in which another thread may have left malloc locked. */
#ifndef HCEN_MONITOR_ARENA_H
#define HCEN_MONITOR_ARENA_H

#include <stddef.h>

enum { HCEN_MOST_ARENA_MAPPINGS = 256 };

/* A zeroed one is empty. It is never freed, as the clone ends instead. */
typedef struct hcen_arena {
  char *next;
  size_t left;
  void *mappings[HCEN_MOST_ARENA_MAPPINGS]; /* Large blocks that can go back. */
} hcen_arena;

/* As a hcen_allocator's `resize`. The block may be from before the clone. */
void *hcen_arena_resize(hcen_arena *arena, void *block, size_t old_size,
                        size_t new_size);

/* Zeroed pages from the kernel, or NULL. */
void *hcen_map_pages(size_t size);

#endif

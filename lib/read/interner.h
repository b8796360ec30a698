/* Items that are made once for each key, and numbered in order of arrival. */
#ifndef HCEN_READ_INTERNER_H
#define HCEN_READ_INTERNER_H

#include <stdbool.h>

#include "lib/read/arena.h"

/* A zeroed one is empty. Every call must be given the same arena. */
typedef struct hcen_interner {
  struct hcen_interned *table;
  void **items;
  size_t count;
  size_t capacity;
} hcen_interner;

/* The item, or NULL. */
void *hcen_interner_find(const hcen_interner *interner, const void *key,
                         size_t key_size);

/* Adds a zeroed item under a new key, of which a copy with a NUL after it is
 * kept at `item_size` bytes into the item. NULL without memory. */
void *hcen_interner_add(hcen_interner *interner, hcen_arena *arena,
                        const void *key, size_t key_size, size_t item_size);

void hcen_interner_free(hcen_interner *interner, hcen_arena *arena);

#endif

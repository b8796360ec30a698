/* Memory outside the Scheme heap. Running out of it ends the program. */
#ifndef SCHEME_RUNTIME_MEMORY_H
#define SCHEME_RUNTIME_MEMORY_H

#include "examples/scheme/runtime/value.h"

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

void *allocate_zeroed(size_t bytes);

/* Returns `items`, moved if need be, with room for `needed` of them. */
void *reserve(void *items, size_t *capacity, size_t needed, size_t item_bytes);

/* A growing array; a zeroed one is empty. */
#define ARRAY(type)  \
  struct {           \
    type *items;     \
    size_t count;    \
    size_t capacity; \
  }

/* `item` must not itself use the array. */
#define APPEND(array, item)                                           \
  ((array).items = reserve((array).items, &(array).capacity,          \
                           (array).count + 1, sizeof *(array).items), \
   (array).items[(array).count++] = (item))

/* Maps objects to numbers by address, so it lasts only until the next
 * collection. A zeroed one is empty. */
typedef struct address_map {
  struct address_entry *entries;
  size_t count;
  size_t capacity;
} address_map;

/* The place of `key`'s number, which starts as zero. Valid until the next
 * call. */
uintptr_t *address_map_at(address_map *map, value key);

void address_map_free(address_map *map);

#endif

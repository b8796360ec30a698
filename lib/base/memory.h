/* Allocation through the host's allocator. Everywhere here, a NULL allocator
 * is the C library's, whose blocks may also be given to free(). */
#ifndef HCEN_BASE_MEMORY_H
#define HCEN_BASE_MEMORY_H

#include <stdbool.h>

#include "heapcensus/common.h"

/* Zeroed memory, or NULL. */
void *hcen_allocate(const hcen_allocator *allocator, size_t size);
void hcen_release(const hcen_allocator *allocator, void *block, size_t size);

/* Makes room for `needed` items in the array that `array_pointer` points to,
 * zeroing the new ones. On failure the array is as it was. */
bool hcen_reserve(const hcen_allocator *allocator, void *array_pointer,
                  size_t *capacity, size_t needed, size_t item_size);

#define HCEN_RESERVE(allocator, array, capacity, needed) \
  ((needed) <= (capacity) ||                             \
   hcen_reserve(allocator, &(array), &(capacity), needed, sizeof *(array)))
#define HCEN_RELEASE_ARRAY(allocator, array, capacity) \
  hcen_release(allocator, (void *)(array), (capacity) * sizeof *(array))

/* Copies a caller's struct that starts with its own size, which may be that of
 * an earlier or later version. Returns false if it is too small to be one. */
bool hcen_copy_sized(void *ours, size_t our_size, const void *theirs);

#endif

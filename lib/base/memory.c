#include "lib/base/memory.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

static bool is_custom(const hcen_allocator *allocator) {
  return allocator && allocator->resize;
}

void *hcen_allocate(const hcen_allocator *allocator, size_t size) {
  if (size == 0) size = 1;
  if (!is_custom(allocator)) return calloc(1, size);
  void *block = allocator->resize(allocator->context, NULL, 0, size);
  if (block) memset(block, 0, size);
  return block;
}

void hcen_release(const hcen_allocator *allocator, void *block, size_t size) {
  if (!block) return;
  if (is_custom(allocator)) {
    allocator->resize(allocator->context, block, size ? size : 1, 0);
  } else {
    free(block);
  }
}

bool hcen_reserve(const hcen_allocator *allocator, void *array_pointer,
                  size_t *capacity, size_t needed, size_t item_size) {
  if (needed <= *capacity) return true;
  if (needed > SIZE_MAX / 2 / item_size) return false;
  size_t grown = *capacity * 2 > needed ? *capacity * 2 : needed;
  size_t old_size = *capacity * item_size;
  size_t new_size = grown * item_size;

  void *array = NULL;
  memcpy(&array, array_pointer, sizeof array);
  array = is_custom(allocator)
              ? allocator->resize(allocator->context, array, old_size, new_size)
              : realloc(array, new_size);
  if (!array) return false;
  memset((char *)array + old_size, 0, new_size - old_size);
  memcpy(array_pointer, &array, sizeof array);
  *capacity = grown;
  return true;
}

bool hcen_copy_sized(void *ours, size_t our_size, const void *theirs) {
  memset(ours, 0, our_size);
  if (!theirs) return false;
  size_t their_size = *(const size_t *)theirs;
  if (their_size <= sizeof their_size) return false;
  memcpy(ours, theirs, their_size < our_size ? their_size : our_size);
  return true;
}

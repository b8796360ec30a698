#include "lib/sampler/histogram.h"

#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

size_t hcen_histogram_bytes(const hcen_histogram *histogram) {
  return histogram->by_hash.slots.used + histogram->stacks.used +
         histogram->numbers.used;
}

static hcen_counted_stack *insert_stack(hcen_histogram *histogram,
                                        uint64_t hash, const uint32_t *numbers,
                                        size_t depth) {
  const hcen_allocator *allocator = histogram->allocator;
  size_t bytes = depth * sizeof *numbers;
  size_t first = histogram->numbers.used / sizeof *numbers;
  if (hcen_histogram_count(histogram) >= HCEN_MAX_IDENTITIES ||
      !hcen_lookup_reserve(&histogram->by_hash, allocator))
    return NULL;

  void *copy = hcen_region_extend(&histogram->numbers, allocator, bytes);
  if (!copy) return NULL;
  memcpy(copy, numbers, bytes);
  hcen_counted_stack *stack =
      hcen_region_extend(&histogram->stacks, allocator, sizeof *stack);
  if (!stack) return NULL;
  *stack = (hcen_counted_stack){.first = first, .depth = depth};
  hcen_lookup_put(&histogram->by_hash, hash,
                  (uint32_t)hcen_histogram_count(histogram));
  return stack;
}

static hcen_counted_stack *intern_stack(hcen_histogram *histogram,
                                        const uint32_t *numbers, size_t depth) {
  size_t bytes = depth * sizeof *numbers;
  /* A stack whose hash another has taken uses the next value. */
  for (uint64_t hash = XXH3_64bits(numbers, bytes);; hash++) {
    uint32_t place = hcen_lookup_get(&histogram->by_hash, hash);
    if (!place) return insert_stack(histogram, hash, numbers, depth);
    hcen_counted_stack *stack =
        (hcen_counted_stack *)histogram->stacks.start + (place - 1);
    if (stack->depth == depth &&
        memcmp(hcen_histogram_numbers(histogram, stack), numbers, bytes) == 0)
      return stack;
  }
}

void hcen_histogram_add(hcen_histogram *histogram, const uint32_t *numbers,
                        size_t depth, uint64_t samples, uint64_t objects) {
  hcen_counted_stack *stack = intern_stack(histogram, numbers, depth);
  *(stack ? &stack->samples : &histogram->overflow) += samples;
  *(stack ? &stack->objects : &histogram->overflow_objects) += objects;
}

void hcen_histogram_free(hcen_histogram *histogram) {
  const hcen_allocator *allocator = histogram->allocator;
  hcen_region_free(&histogram->by_hash.slots, allocator);
  hcen_region_free(&histogram->stacks, allocator);
  hcen_region_free(&histogram->numbers, allocator);
  *histogram = (hcen_histogram){.allocator = allocator};
}

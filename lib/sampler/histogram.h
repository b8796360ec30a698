/* Counts of whole stacks. A stack costs one hash, however deep it is. */
#ifndef HCEN_SAMPLER_HISTOGRAM_H
#define HCEN_SAMPLER_HISTOGRAM_H

#include "lib/sampler/sites.h"

typedef struct hcen_counted_stack {
  size_t first; /* Among the histogram's site numbers; innermost first. */
  size_t depth;
  uint64_t samples; /* Or bytes, for allocations. */
  uint64_t objects;
  hcen_path path; /* Empty until the stack has been recorded. */
} hcen_counted_stack;

typedef struct hcen_histogram {
  const hcen_allocator *allocator; /* Under the cap. */
  hcen_lookup_table by_hash;
  hcen_region stacks;
  hcen_region numbers;
  uint64_t overflow; /* Samples of stacks that found no room. */
  uint64_t overflow_objects;
} hcen_histogram;

static inline size_t hcen_histogram_count(const hcen_histogram *histogram) {
  return histogram->stacks.used / sizeof(hcen_counted_stack);
}

static inline const uint32_t *hcen_histogram_numbers(
    const hcen_histogram *histogram, const hcen_counted_stack *stack) {
  return (const uint32_t *)histogram->numbers.start + stack->first;
}

size_t hcen_histogram_bytes(const hcen_histogram *histogram);

void hcen_histogram_add(hcen_histogram *histogram, const uint32_t *numbers,
                        size_t depth, uint64_t samples, uint64_t objects);

/* Leaves it empty and fit for use. */
void hcen_histogram_free(hcen_histogram *histogram);

/* Replaces `text` with the printed form, or returns false. */
bool hcen_histogram_print(const hcen_histogram *histogram,
                          const hcen_sites *sites, unsigned flags,
                          hcen_region *text);

#endif

/* The adapter's own memory. It lies outside the collector's heap, and in a
 * recording it counts against the option `memory`. */
#ifndef HCEN_GUILE_MEMORY_H
#define HCEN_GUILE_MEMORY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* As realloc and free. Use them between hcen_guile_enter and _leave. */
void *hcen_guile_resize(void *block, size_t size);
void hcen_guile_free(void *block);

/* Zeroed. NULL if memory has run out. */
void *hcen_guile_new(size_t size);

/* Returns the array, which keeps its capacity if memory has run out. */
void *hcen_guile_doubled(void *items, size_t *capacity, size_t size);

/* Whether there is room for one more item, once the array has grown. */
#define HCEN_MAKE_ROOM(items, count, capacity)                           \
  ((count) < (capacity) ||                                               \
   ((items) = hcen_guile_doubled((items), &(capacity), sizeof *(items)), \
    (count) < (capacity)))

/* From words to words, for lookups on every object, where uthash is too slow
 * and too large. No key is zero. A zeroed table is empty. */
typedef struct hcen_word_table {
  struct hcen_word_entry {
    uint64_t key, value;
  } * entries;
  size_t count, capacity;
} hcen_word_table;

static inline struct hcen_word_entry *hcen_word_slot(
    const hcen_word_table *table, uint64_t key) {
  for (size_t i = key * UINT64_C(0x9e3779b97f4a7c15) >> 32;; i++) {
    struct hcen_word_entry *entry = &table->entries[i & (table->capacity - 1)];
    if (!entry->key || entry->key == key) return entry;
  }
}

/* Zero for a key that is not there. */
static inline uint64_t hcen_word_get(const hcen_word_table *table,
                                     uint64_t key) {
  return table->count ? hcen_word_slot(table, key)->value : 0;
}

/* False if memory has run out. */
bool hcen_word_set(hcen_word_table *table, uint64_t key, uint64_t value);
void hcen_word_table_clear(hcen_word_table *table);

/* A table as a set of the collector's blocks, at one bit for each. */
static inline bool hcen_blocks_have(const hcen_word_table *blocks,
                                    const void *block) {
  uintptr_t granule = (uintptr_t)block / (2 * sizeof block);
  return hcen_word_get(blocks, granule / 64) >> granule % 64 & 1;
}

bool hcen_blocks_add(hcen_word_table *blocks, const void *block);

#endif

#include "adapters/scheme/guile/memory.h"

#include <stdlib.h>
#include <string.h>

#include "adapters/scheme/guile/recording.h"

/* The monitor's allocator wants to be told a block's size. */
typedef union block_header {
  size_t size;
  max_align_t alignment;
} block_header;

static void *resize_plainly(void *context, void *block, size_t old_size,
                            size_t size) {
  (void)context, (void)old_size;
  if (size) return realloc(block, size);
  free(block);
  return NULL;
}

static block_header *resize_whole(block_header *header, size_t size) {
  static const hcen_allocator plain = {resize_plainly, NULL};
  hcen_allocator allocator =
      hcen_guile.monitor ? hcen_monitor_allocator(hcen_guile.monitor) : plain;
  return allocator.resize(allocator.context, header, header ? header->size : 0,
                          size);
}

void *hcen_guile_resize(void *block, size_t size) {
  if (size > PTRDIFF_MAX) return NULL;
  size += sizeof(block_header);
  block_header *header =
      resize_whole(block ? (block_header *)block - 1 : NULL, size);
  if (!header) return NULL;
  header->size = size;
  return header + 1;
}

void hcen_guile_free(void *block) {
  if (block) resize_whole((block_header *)block - 1, 0);
}

void *hcen_guile_new(size_t size) {
  void *block = hcen_guile_resize(NULL, size);
  return block ? memset(block, 0, size) : NULL;
}

void *hcen_guile_doubled(void *items, size_t *capacity, size_t size) {
  size_t doubled = *capacity ? 2 * *capacity : 16;
  void *grown = hcen_guile_resize(items, doubled * size);
  if (grown) *capacity = doubled;
  return grown ? grown : items;
}

static bool grow_table(hcen_word_table *table) {
  hcen_word_table grown = {
      .count = table->count,
      .capacity = table->capacity ? 2 * table->capacity : 64};
  grown.entries = hcen_guile_new(grown.capacity * sizeof *grown.entries);
  if (!grown.entries) return false;
  for (size_t i = 0; i < table->capacity; i++)
    if (table->entries[i].key)
      *hcen_word_slot(&grown, table->entries[i].key) = table->entries[i];
  hcen_guile_free(table->entries);
  *table = grown;
  return true;
}

bool hcen_word_set(hcen_word_table *table, uint64_t key, uint64_t value) {
  if (2 * table->count >= table->capacity && !grow_table(table)) return false;
  struct hcen_word_entry *entry = hcen_word_slot(table, key);
  table->count += !entry->key;
  *entry = (struct hcen_word_entry){key, value};
  return true;
}

void hcen_word_table_clear(hcen_word_table *table) {
  hcen_guile_free(table->entries);
  *table = (hcen_word_table){0};
}

bool hcen_blocks_add(hcen_word_table *blocks, const void *block) {
  uintptr_t granule = (uintptr_t)block / (2 * sizeof block);
  uint64_t bits = hcen_word_get(blocks, granule / 64);
  return hcen_word_set(blocks, granule / 64,
                       bits | UINT64_C(1) << granule % 64);
}

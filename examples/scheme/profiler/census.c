/* The census after a collection. A copying collector leaves its blocks packed
 * with live objects, which is just what the block walker wants. */
#include "examples/scheme/profiler/parts.h"
#include "examples/scheme/runtime/heap.h"
#include "examples/scheme/runtime/memory.h"

static bool has_fixed_size(object_type type) {
  return type == TYPE_PAIR || type == TYPE_FLONUM || type >= TYPE_RECORD;
}

static size_t size_of(void *context, const void *start, uint64_t identity,
                      unsigned *traits) {
  (void)context;
  if (!has_fixed_size(header_type(identity))) *traits = HCEN_SIZE_VARIES;
  return bytes_of((value)start);
}

void count_blocks(hcen_census *census) {
  static const hcen_layout layout = {
      .size = sizeof layout, .header_mask = IDENTITY_MASK, .size_of = size_of};
  static ARRAY(hcen_block) blocks;
  blocks.count = 0;
  for (const block *b = heap.first; b; b = b->next) {
    APPEND(blocks, ((hcen_block){b->start, b->used}));
  }
  hcen_add_blocks(census, &layout, blocks.items, blocks.count);
}

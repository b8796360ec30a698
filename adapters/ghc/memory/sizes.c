#include "adapters/ghc/memory/sizes.h"

#include "adapters/ghc/census/blocks.h"

extern W_ n_alloc_blocks_by_node[MAX_NUMA_NODES];

enum { MOST_RUNS = 512 };

/* Only a collection may read the runtime's list of megablocks, so it is copied.
 * Those that were given back are not on it, though they stay resident until the
 * kernel wants them. */
static struct {
  hcen_heap_sizes sizes;
  W_ megablocks;
  struct {
    const char *start, *end;
  } runs[MOST_RUNS];
  size_t run_count;
} last;

static void list_megablocks(void) {
  void *state;
  last.run_count = 0;
  for (char *at = getFirstMBlock(&state); at; at = getNextMBlock(&state, at)) {
    if (last.run_count == 0 || (last.runs[last.run_count - 1].end != at &&
                                last.run_count < MOST_RUNS)) {
      last.runs[last.run_count++].start = at;
    }
    last.runs[last.run_count - 1].end = at + MBLOCK_SIZE;
  }
  last.megablocks = mblocks_allocated;
}

void hcen_ghc_note_first_sizes(void) { list_megablocks(); }

void hcen_ghc_note_sizes(const GCDetails *collection) {
  bool major = collection->gen == oldest_gen->no;
  if (major || last.megablocks != mblocks_allocated) list_megablocks();
  if (major && hcen_ghc_has_packed_heap()) {
    last.sizes.live_bytes = collection->live_bytes;
  }
  last.sizes.used_bytes = collection->live_bytes;
  last.sizes.block_bytes = 0;
  for (size_t node = 0; node < MAX_NUMA_NODES; node++) {
    last.sizes.block_bytes += n_alloc_blocks_by_node[node] * BLOCK_SIZE;
  }
  last.sizes.allocated_bytes += collection->allocated_bytes;
}

/* Megablocks that were taken since the collection fill the gaps between the
 * others, and then follow them. */
static uint64_t resident_in_new_megablocks(uint64_t bytes) {
  uint64_t left = bytes, resident = 0;
  for (size_t i = 0; i < last.run_count && left > 0; i++) {
    uint64_t gap = i + 1 < last.run_count
                       ? (uint64_t)(last.runs[i + 1].start - last.runs[i].end)
                       : left;
    if (gap > left) gap = left;
    resident += hcen_resident_bytes(last.runs[i].end, gap);
    left -= gap;
  }
  return resident;
}

void hcen_ghc_measure(hcen_heap_sizes *sizes) {
  *sizes = last.sizes;
  W_ megablocks = __atomic_load_n(&mblocks_allocated, __ATOMIC_RELAXED);
  sizes->heap_bytes = megablocks * MBLOCK_SIZE;
  for (size_t i = 0; i < last.run_count; i++) {
    size_t length = (size_t)(last.runs[i].end - last.runs[i].start);
    sizes->resident_bytes += hcen_resident_bytes(last.runs[i].start, length);
  }
  if (megablocks > last.megablocks) {
    sizes->resident_bytes += resident_in_new_megablocks(
        (megablocks - last.megablocks) * MBLOCK_SIZE);
  }
}

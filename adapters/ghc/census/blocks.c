#include "adapters/ghc/census/blocks.h"

#include "adapters/ghc/runtime.h"

void hcen_ghc_scan_begin(hcen_ghc_scan *scan) {
  *scan = (hcen_ghc_scan){.lock = PTHREAD_MUTEX_INITIALIZER};
  scan->megablock = getFirstMBlock(&scan->runtime_state);
}

void hcen_ghc_scan_end(hcen_ghc_scan *scan) {
  pthread_mutex_destroy(&scan->lock);
}

static bool is_in_use(const bdescr *group) { return group->free != (StgPtr)-1; }

static bool holds_small_closures(const bdescr *group) {
  unsigned telling = BF_EVACUATED | BF_LARGE | BF_PINNED | BF_COMPACT;
  return group->gen && (group->flags & telling) == BF_EVACUATED &&
         group->free > group->start;
}

/* Only the first megablock of a larger group has descriptors. */
static size_t megablocks_spanned(const bdescr *group) {
  if (group->blocks <= BLOCKS_PER_MBLOCK) return 1;
  return BLOCKS_TO_MBLOCKS((size_t)group->blocks);
}

static void *claim_megablock(hcen_ghc_scan *scan) {
  pthread_mutex_lock(&scan->lock);
  char *claimed = scan->megablock;
  if (claimed) {
    size_t further = megablocks_spanned(FIRST_BDESCR(claimed)) - 1;
    scan->megablock =
        getNextMBlock(&scan->runtime_state, claimed + further * MBLOCK_SIZE);
  }
  pthread_mutex_unlock(&scan->lock);
  return claimed;
}

static void read_descriptors(void *megablock, hcen_ghc_batch *batch) {
  const bdescr *group = FIRST_BDESCR(megablock);
  if (group->blocks > BLOCKS_PER_MBLOCK) return;
  const bdescr *last = LAST_BDESCR(megablock);
  while (group <= last) {
    if (is_in_use(group) && holds_small_closures(group)) {
      batch->blocks[batch->count++] = (hcen_block){group->start, group->free};
    }
    /* A branch lets the processor read ahead; the usual group is one block. */
    if (RTS_UNLIKELY(group->blocks > 1)) group += group->blocks - 1;
    group++;
  }
}

bool hcen_ghc_scan_next(hcen_ghc_scan *scan, hcen_ghc_batch *batch) {
  batch->count = 0;
  while (batch->count + BLOCKS_PER_MBLOCK <= HCEN_GHC_BATCH_CAPACITY) {
    void *megablock = claim_megablock(scan);
    if (!megablock) break;
    read_descriptors(megablock, batch);
  }
  return batch->count > 0;
}

void hcen_ghc_each_free_megablock_run(void (*take)(hcen_block, void *),
                                      void *context) {
  void *state;
  for (char *first = getFirstMBlock(&state); first;) {
    const bdescr *group = FIRST_BDESCR(first);
    char *end = first + megablocks_spanned(group) * MBLOCK_SIZE;
    if (!is_in_use(group) && group->blocks >= BLOCKS_PER_MBLOCK) {
      take((hcen_block){first, end}, context);
    }
    first = getNextMBlock(&state, end - MBLOCK_SIZE);
  }
}

size_t hcen_ghc_count_free_blocks(const void *megablock) {
  size_t count = 0;
  const bdescr *last = LAST_BDESCR(megablock);
  for (const bdescr *group = FIRST_BDESCR(megablock); group <= last;
       group += group->blocks ? group->blocks : 1) {
    if (!is_in_use(group)) count += group->blocks;
  }
  return count;
}

bool hcen_ghc_has_packed_heap(void) {
  return !RtsFlags.GcFlags.useNonmoving && !RtsFlags.GcFlags.sweep;
}

uint64_t hcen_ghc_least_live_bytes(void) {
  uint64_t words = 0;
  for (const generation *gen = g0;; gen = gen->to) {
    words += gen->n_words + gen->n_large_words +
             gen->n_compact_blocks * BLOCK_SIZE_W;
    if (gen == oldest_gen) return words * sizeof(StgWord);
  }
}

hcen_block hcen_ghc_heap_extent(void) {
  void *state;
  char *first = getFirstMBlock(&state);
  char *last = first;
  for (char *next = first; next; next = getNextMBlock(&state, next)) {
    last = next;
  }
  return (hcen_block){first, last + MBLOCK_SIZE};
}

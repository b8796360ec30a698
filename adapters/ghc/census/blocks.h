/* Finding the heap's blocks, just after a major collection. The generations'
 * lists miss the blocks in the collector's workspaces, which are private, so
 * this reads the block descriptors of every megablock. */
#ifndef HCEN_GHC_BLOCKS_H
#define HCEN_GHC_BLOCKS_H

#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>

#include "heapcensus/record.h"

enum { HCEN_GHC_BATCH_CAPACITY = 1024 };

/* Several threads may take batches from one scan. */
typedef struct hcen_ghc_scan {
  pthread_mutex_t lock;
  void *runtime_state;
  void *megablock; /* The next to be read; NULL at the end. */
} hcen_ghc_scan;

typedef struct hcen_ghc_batch {
  hcen_block blocks[HCEN_GHC_BATCH_CAPACITY];
  size_t count;
} hcen_ghc_batch;

void hcen_ghc_scan_begin(hcen_ghc_scan *scan);
void hcen_ghc_scan_end(hcen_ghc_scan *scan);

/* Takes more blocks that are packed with small, movable closures. False when
 * none is left. */
bool hcen_ghc_scan_next(hcen_ghc_scan *scan, hcen_ghc_batch *batch);

/* Gives `take` each group of megablocks that is free as a whole. */
void hcen_ghc_each_free_megablock_run(void (*take)(hcen_block, void *),
                                      void *context);

/* How many blocks of a megablock are free. It must have descriptors. */
size_t hcen_ghc_count_free_blocks(const void *megablock);

/* Whether a major collection leaves the closures packed in their blocks. If
 * not, only a snapshot can count them. */
bool hcen_ghc_has_packed_heap(void);

/* The live bytes, less the few blocks in the collector's workspaces. */
uint64_t hcen_ghc_least_live_bytes(void);

/* The addresses from the first megablock to the end of the last. */
hcen_block hcen_ghc_heap_extent(void);

#endif

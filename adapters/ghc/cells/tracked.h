/* Lists of closures that follow them through each collection, and keep none
 * alive. Only a wrapped runtime tells us of their moves. */
#ifndef HCEN_GHC_TRACKED_H
#define HCEN_GHC_TRACKED_H

#include "adapters/ghc/provenance/layout.h"
#include "heapcensus/common.h"

typedef struct hcen_ghc_entry {
  const StgClosure *closure; /* Set it to NULL to drop the entry. */
  void *owner;
  uint64_t number;
} hcen_ghc_entry;

/* The entries stay in the order in which they came. */
typedef struct hcen_ghc_tracked {
  hcen_ghc_entry *entries;
  size_t count, capacity;
  size_t old_count; /* So many, from the start, move only in a major one. */
  uint32_t *slots;  /* During a trace: places in `entries`, by address. */
  size_t slot_count;
} hcen_ghc_tracked;

typedef enum hcen_ghc_list {
  HCEN_GHC_CELLS,
  HCEN_GHC_THREADS,
  HCEN_GHC_SAMPLES,
  HCEN_GHC_LIST_COUNT
} hcen_ghc_list;

extern hcen_ghc_tracked hcen_ghc_lists[HCEN_GHC_LIST_COUNT];

/* Counts the pauses in which a closure may have moved or been freed. */
extern uint64_t hcen_ghc_pauses;

/* False if this runtime does not allow it. */
bool hcen_ghc_start_tracking(hcen_allocator allocator);

/* Zeroed memory that lasts as long as the process, or NULL. */
void *hcen_ghc_keep(size_t size);

/* The runtime's own, which a shared runtime hides. */
extern StgWord hcen_ghc_heap_range[2] __asm__("mblock_address_space")
    __attribute__((weak));

/* Whether a closure is one that the collector moves or frees by itself. */
static inline bool hcen_ghc_is_collected(const StgClosure *closure) {
  return (StgWord)closure >= hcen_ghc_heap_range[0] &&
         (StgWord)closure < hcen_ghc_heap_range[1] &&
         !(Bdescr((StgPtr)closure)->flags & BF_COMPACT);
}

/* The caller keeps other threads off the list. False without memory. */
bool hcen_ghc_track(hcen_ghc_list which, hcen_ghc_entry entry);

/* With the world stopped: between these two, hcen_ghc_find_tracked works. */
void hcen_ghc_index_tracked(void);
void hcen_ghc_drop_index(void);

/* The owner of a closure's entry, or NULL. */
void *hcen_ghc_find_tracked(hcen_ghc_list which, const StgClosure *closure);

#endif

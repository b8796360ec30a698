#include "adapters/ghc/attach/nursery.h"

#include "adapters/ghc/runtime.h"

enum {
  LEAST_BLOCKS = (64 << 10) / BLOCK_SIZE,
  SHORTEST_FILL_NS = 3000000,
  LONGEST_FILL_NS = 12000000
};

static uint32_t usual_blocks; /* 0 while the nursery is left alone. */
static uint64_t last_collection_ns;

void hcen_ghc_shrink_nursery(void) {
  uint32_t *blocks = &RtsFlags.GcFlags.minAllocAreaSize;
  if (hcen_ghc_is_wrapped() || rtsSupportsBoundThreads() ||
      hcen_ghc_profiles_itself() || *blocks <= LEAST_BLOCKS) {
    return;
  }
  usual_blocks = *blocks;
  *blocks = LEAST_BLOCKS;
  /* The runtime resizes the nursery as it collects. */
  performGC();
}

void hcen_ghc_fit_nursery(void) {
  if (usual_blocks == 0) return;
  uint32_t *blocks = &RtsFlags.GcFlags.minAllocAreaSize;
  uint64_t now_ns = getMonotonicNSec();
  uint64_t filled_in = now_ns - last_collection_ns;
  last_collection_ns = now_ns;
  if (filled_in < SHORTEST_FILL_NS) {
    *blocks = *blocks < usual_blocks / 2 ? *blocks * 2 : usual_blocks;
  } else if (filled_in > LONGEST_FILL_NS) {
    *blocks = *blocks / 2 > LEAST_BLOCKS ? *blocks / 2 : LEAST_BLOCKS;
  }
}

#include "adapters/ghc/census/walk.h"

#include "adapters/ghc/census/blocks.h"
#include "adapters/ghc/census/closures.h"
#include "adapters/ghc/census/thread.h"
#include "adapters/ghc/runtime.h"

enum {
  MOST_THREADS = 64,
  /* Less than this is walked sooner than a thread is started and merged. */
  LEAST_BYTES_FOR_A_THREAD = 8 << 20
};

typedef struct walker {
  hcen_ghc_counter counter;
  hcen_ghc_scan *scan;
  pthread_t thread;
} walker;

static void *count_small_closures(void *argument) {
  walker *self = argument;
  hcen_ghc_batch batch;
  while (hcen_ghc_scan_next(self->scan, &batch)) {
    hcen_ghc_count_blocks(&self->counter, batch.blocks, batch.count);
  }
  return NULL;
}

static uint64_t least(uint64_t a, uint64_t b) { return a < b ? a : b; }

static size_t choose_thread_count(uint64_t asked) {
  if (asked) return least(asked, MOST_THREADS);
  uint64_t worthwhile =
      oldest_gen->n_blocks * BLOCK_SIZE / LEAST_BYTES_FOR_A_THREAD;
  return least(least(enabled_capabilities, worthwhile), MOST_THREADS);
}

/* Returns how many walkers there now are. Those that start share all the work,
 * so a thread that cannot be had costs only time. */
static size_t start_helpers(walker *walkers, size_t wanted) {
  size_t count = 1;
  for (; count < wanted; count++) {
    walker *helper = &walkers[count];
    *helper = walkers[0];
    helper->counter.census = hcen_split(walkers[0].counter.census);
    if (!helper->counter.census ||
        hcen_ghc_start_thread(&helper->thread, count_small_closures, helper)) {
      break;
    }
  }
  return count;
}

void hcen_ghc_walk_heap(hcen_census *census,
                        const hcen_ghc_walk_options *options, bool settled) {
  hcen_ghc_scan scan;
  walker walkers[MOST_THREADS];
  walkers[0] = (walker){
      .counter = {.census = census, .thunks_only = options->thunks_only},
      .scan = &scan};
  if (!settled) {
    walkers[0].counter.heap_extent = hcen_ghc_heap_extent();
  }

  hcen_ghc_scan_begin(&scan);
  size_t count = start_helpers(walkers, choose_thread_count(options->threads));
  hcen_ghc_count_unmoving(&walkers[0].counter);
  count_small_closures(&walkers[0]);
  for (size_t i = 0; i < count; i++) {
    if (i > 0) pthread_join(walkers[i].thread, NULL);
    if (walkers[i].counter.met_stray_words) {
      hcen_set_flags(census, HCEN_FRAME_ESTIMATED);
    }
  }
  hcen_ghc_scan_end(&scan);
}

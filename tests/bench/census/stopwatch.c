/* Linked into a Haskell program beside the adapter, with --wrap for each
 * function below. At each collection that has a census it prints the
 * nanoseconds of GHC's census, of ours, and of reading each cache line. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "adapters/ghc/census/blocks.h"

enum { CACHE_LINE = 64, MOST_BLOCKS = 1 << 20 };

static uint64_t ghc_began, ghc_ended, ours_began, walk_ended;
static hcen_census *heap_census;
static volatile uintptr_t keep;

static uint64_t now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_nsec;
}

/* The blocks are listed beforehand, so that only the reading is timed. */
static uint64_t time_reading_each_line(void) {
  static hcen_block blocks[MOST_BLOCKS];
  size_t count = 0;
  hcen_ghc_scan scan;
  hcen_ghc_batch batch;
  hcen_ghc_scan_begin(&scan);
  while (hcen_ghc_scan_next(&scan, &batch)) {
    if (count + batch.count > MOST_BLOCKS) abort();
    for (size_t i = 0; i < batch.count; i++) blocks[count++] = batch.blocks[i];
  }
  hcen_ghc_scan_end(&scan);

  uint64_t began = now();
  uintptr_t sum = 0;
  for (size_t i = 0; i < count; i++) {
    const char *end = blocks[i].end;
    for (const char *at = blocks[i].start; at < end; at += CACHE_LINE) {
      sum += *(const uintptr_t *)at;
    }
  }
  keep = sum;
  return now() - began;
}

#define WRAPPED(result, name, ...)   \
  result __real_##name(__VA_ARGS__); \
  result __wrap_##name(__VA_ARGS__); \
  result __wrap_##name(__VA_ARGS__)

/* The collector's last step before GHC's census. */
WRAPPED(void, scheduleFinalizers, void *capability, void *weak_pointers) {
  __real_scheduleFinalizers(capability, weak_pointers);
  ghc_began = now();
}

/* The adapter's first step after it. */
WRAPPED(void, hcen_monitor_settled, void *monitor) {
  ghc_ended = now();
  __real_hcen_monitor_settled(monitor);
}

WRAPPED(void, hcen_ghc_walk_heap, hcen_census *census, const void *options,
        bool settled) {
  heap_census = census;
  ours_began = now();
  __real_hcen_ghc_walk_heap(census, options, settled);
  walk_ended = now();
}

WRAPPED(hcen_status, hcen_end, hcen_census *census) {
  if (census != heap_census) return __real_hcen_end(census);
  heap_census = NULL;
  uint64_t ending_began = now();
  hcen_status status = __real_hcen_end(census);
  uint64_t ours = walk_ended - ours_began + now() - ending_began;
  printf("%" PRIu64 " %" PRIu64 " %" PRIu64 "\n", ghc_ended - ghc_began, ours,
         time_reading_each_line());
  return status;
}

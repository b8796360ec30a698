/* Samples what Guile takes from its collector.
 *
 * An allocation may come with any of Guile's locks held, so a sample only waits
 * in its thread's queue, and is recorded at the next safe point. */
#ifndef HCEN_GUILE_ALLOCATIONS_H
#define HCEN_GUILE_ALLOCATIONS_H

#include <libguile.h>

#include "heapcensus/sampler.h"

enum { HCEN_GUILE_QUEUED_SAMPLES = 16 };

/* It must lie in memory that the collector scans. */
typedef struct hcen_guile_allocations {
  hcen_countdown countdown;
  unsigned random;

  struct hcen_guile_queued_sample {
    hcen_allocation allocation;
    size_t start, depth; /* In `addresses`. */
  } queue[HCEN_GUILE_QUEUED_SAMPLES];
  size_t queued;
  uint64_t *addresses; /* NULL if no stacks are wanted. */

  /* What was held back from each of the thread's free lists. */
  struct hcen_guile_cut {
    void *rest;
    uint64_t weight; /* Of its first block. */
    uintptr_t collections;
  } cuts[2][SCM_INLINE_GC_FREELIST_COUNT];
} hcen_guile_allocations;

struct hcen_guile_thread;

/* Call these between hcen_guile_enter and hcen_guile_leave. */
void hcen_guile_allocations_start(void);
void hcen_guile_watch_allocations(struct hcen_guile_thread *thread);
void hcen_guile_record_allocations(struct hcen_guile_thread *thread,
                                   bool is_compiling);
void hcen_guile_forget_allocations(struct hcen_guile_thread *thread);

/* Whether, since the last call, a thread has gone on allocating with its asyncs
 * blocked. Safe on any thread. */
bool hcen_guile_allocates_out_of_reach(void);

/* What was left out of the series, as the compiler's. */
uint64_t hcen_guile_allocated_by_compiler(void);

#endif

#include "adapters/scheme/guile/sampling/allocations.h"

#include <gc/gc.h>
#include <gc/gc_inline.h>
#include <gc/gc_mark.h>
#include <gc/gc_typed.h>
#include <stdlib.h>
#include <string.h>

#include "adapters/scheme/guile/memory.h"
#include "adapters/scheme/guile/recording.h"
#include "adapters/scheme/guile/redirect.h"
#include "adapters/scheme/guile/sampling/survivors.h"
#include "adapters/scheme/guile/sampling/time.h"
#include "adapters/scheme/guile/threads/frames.h"

enum {
  GRANULE = SCM_INLINE_GC_GRANULE_BYTES,
  /* The collector has a size for every granule up to here. */
  FINEST_SIZES = 24 * GRANULE,
  BYTES_IN_A_REFILL = 4096,
  STACKS_IN_A_QUEUE = 3
};

typedef struct hcen_guile_queued_sample queued_sample;
typedef struct hcen_guile_cut list_cut;

static size_t stack_capacity; /* Zero if no stacks are wanted. */
static uint64_t compilers_bytes;
static atomic_bool is_out_of_reach;

/* ---- Inside an allocation ---- */

static uint64_t random_below(hcen_guile_allocations *own, uint64_t limit) {
  uint64_t high = (uint64_t)rand_r(&own->random);
  return (high << 31 | (uint64_t)rand_r(&own->random)) % limit;
}

/* The last place of a full queue stands for all who wanted it, and goes to each
 * with the chance of its weight. NULL if it does not go to this one. */
static queued_sample *place_in_queue(hcen_guile_allocations *own,
                                     uint64_t *weight) {
  if (!own->queued) return &own->queue[own->queued++];
  queued_sample *last = &own->queue[own->queued - 1];
  size_t end = last->start + last->depth;
  if (own->queued < HCEN_GUILE_QUEUED_SAMPLES &&
      end <= (STACKS_IN_A_QUEUE - 1) * stack_capacity) {
    last[1].start = end;
    return &own->queue[own->queued++];
  }
  last->allocation.weight += *weight;
  if (random_below(own, last->allocation.weight) >= *weight) return NULL;
  *weight = last->allocation.weight;
  return last;
}

static void queue_sample(hcen_guile_thread *thread, const void *block,
                         size_t bytes, uint64_t weight) {
  if (hcen_guile_is_inside()) return;
  hcen_guile_allocations *own = &thread->allocations;
  queued_sample *sample = place_in_queue(own, &weight);
  if (sample) {
    sample->allocation = (hcen_allocation){weight, bytes, block};
    if (own->addresses)
      sample->depth =
          hcen_guile_walk(&thread->interrupt.thread->vm,
                          own->addresses + sample->start, stack_capacity);
  }
  hcen_guile_interrupt_self(&thread->interrupt);
  if (own->queued > 2 && thread->interrupt.thread->block_asyncs)
    atomic_store(&is_out_of_reach, true);
}

static inline void *counted(void *block, size_t bytes) {
  hcen_guile_thread *thread = hcen_guile_this_thread();
  if (!thread || !block) return block;
  bytes = bytes <= FINEST_SIZES ? (bytes + GRANULE - 1) / GRANULE * GRANULE
                                : GC_size(block);
  hcen_countdown *countdown = &thread->allocations.countdown;
  if (hcen_countdown_take(countdown, bytes))
    queue_sample(thread, block, bytes, hcen_countdown_restart(countdown));
  return block;
}

static void *counted_malloc(size_t bytes) {
  return counted(GC_malloc(bytes), bytes);
}

static void *counted_atomic(size_t bytes) {
  return counted(GC_malloc_atomic(bytes), bytes);
}

static void *counted_generic(size_t bytes, int kind) {
  return counted(GC_generic_malloc(bytes, kind), bytes);
}

static void *counted_typed(size_t bytes, GC_descr layout) {
  return counted(GC_malloc_explicitly_typed(bytes, layout),
                 bytes + sizeof layout);
}

static void *counted_realloc(void *block, size_t bytes) {
  void *resized = GC_realloc(block, bytes);
  return resized == block ? resized : counted(resized, bytes);
}

/* ---- Free lists ----
 *
 * Compiled code takes small blocks from a list, and calls out only to refill
 * it. Blaming that call would favour one line of a loop that has several. So a
 * list that is drawn is cut at a random block: whoever comes for that block
 * finds the list empty, and is the sample. */

typedef struct list_return {
  const list_cut *cut;
  void **list;
} list_return;

/* A collection frees what was cut off, if it holds no pointers. */
static void *return_rest_with_lock(void *context) {
  const list_return *wanted = context;
  if (wanted->cut->collections != GC_get_gc_no()) return NULL;
  return *wanted->list = wanted->cut->rest;
}

/* Returns the weight of the first block, if that is the one drawn. */
static uint64_t draw_from_list(hcen_guile_allocations *own, list_cut *cut,
                               void *first, size_t bytes) {
  uint64_t length = 0;
  for (void *each = first; each; each = GC_NEXT(each)) length++;
  uint64_t weight = hcen_countdown_restart(&own->countdown) * length * bytes /
                    BYTES_IN_A_REFILL;
  uint64_t kept = length ? random_below(own, length) : 0;
  if (!kept) return weight;
  void *last = first;
  while (--kept) last = GC_NEXT(last);
  cut->weight = weight;
  cut->collections = GC_get_gc_no();
  cut->rest = GC_NEXT(last);
  GC_NEXT(last) = NULL;
  return 0;
}

static void counted_refill(size_t bytes, int kind, void **list) {
  hcen_guile_thread *thread = hcen_guile_this_thread();
  size_t size_class = bytes / GRANULE - 1;
  if (!thread || size_class >= SCM_INLINE_GC_FREELIST_COUNT) {
    GC_generic_malloc_many(bytes, kind, list);
    return;
  }
  hcen_guile_allocations *own = &thread->allocations;
  list_cut *cut = &own->cuts[kind == GC_I_NORMAL][size_class];
  uint64_t weight = cut->weight;
  bool is_refilled =
      weight &&
      GC_call_with_alloc_lock(return_rest_with_lock, &(list_return){cut, list});
  *cut = (list_cut){0};
  if (!is_refilled) {
    GC_generic_malloc_many(bytes, kind, list);
    if (hcen_countdown_take(&own->countdown, BYTES_IN_A_REFILL))
      weight += draw_from_list(own, cut, *list, bytes);
  }
  if (weight && *list) queue_sample(thread, *list, bytes, weight);
}

/* ---- At safe points ---- */

void hcen_guile_allocations_start(void) {
  static const struct {
    const char *name;
    hcen_guile_code function;
  } calls[] = {{"GC_malloc", (hcen_guile_code)counted_malloc},
               {"GC_malloc_atomic", (hcen_guile_code)counted_atomic},
               {"GC_generic_malloc", (hcen_guile_code)counted_generic},
               {"GC_malloc_explicitly_typed", (hcen_guile_code)counted_typed},
               {"GC_realloc", (hcen_guile_code)counted_realloc},
               {"GC_generic_malloc_many", (hcen_guile_code)counted_refill}};
  if (hcen_guile_survivors())
    hcen_sampler_room(hcen_guile_first_sampler(), &stack_capacity);
  bool is_whole = true;
  for (size_t i = 0; i < sizeof calls / sizeof *calls; i++)
    is_whole &= hcen_guile_redirect_import(HCEN_IN_GUILE, calls[i].name,
                                           calls[i].function);
  if (is_whole || !stack_capacity) return;
  hcen_monitor_missed(
      hcen_guile.monitor,
      hcen_monitor_options(hcen_guile.monitor)->allocations
          ? "allocations.linking"
          : "origins.linking",
      "Guile's allocations cannot be seen. Link the program with the shared "
      "libraries of Guile and its collector.");
}

void hcen_guile_watch_allocations(hcen_guile_thread *thread) {
  static unsigned seed;
  hcen_guile_allocations *own = &thread->allocations;
  if (!hcen_guile.is_on) return;
  own->random = ++seed + (unsigned)hcen_now(hcen_guile.recorder);
  bool is_asked = hcen_monitor_options(hcen_guile.monitor)->allocations;
  hcen_countdown_start(
      &own->countdown,
      HCEN_DEFAULT_ALLOCATION_PERIOD * (is_asked ? 1 : hcen_guile_thrift()),
      own->random);
  if (stack_capacity)
    own->addresses = hcen_guile_resize(
        NULL, STACKS_IN_A_QUEUE * stack_capacity * sizeof *own->addresses);
}

static void record_sample(const hcen_guile_allocations *own,
                          const queued_sample *sample) {
  const uint64_t *stack =
      own->addresses ? own->addresses + sample->start : NULL;
  if (hcen_monitor_options(hcen_guile.monitor)->allocations)
    hcen_sample_allocation(hcen_guile_first_sampler(), stack, sample->depth,
                           &sample->allocation);
  hcen_guile_follow(stack, sample->depth, &sample->allocation);
}

void hcen_guile_record_allocations(hcen_guile_thread *thread,
                                   bool is_compiling) {
  hcen_guile_allocations *own = &thread->allocations;
  for (size_t i = 0; i < own->queued; i++) {
    if (is_compiling) {
      compilers_bytes += own->queue[i].allocation.weight;
    } else if (hcen_guile.is_on) {
      record_sample(own, &own->queue[i]);
    }
  }
  memset(own->queue, 0, own->queued * sizeof *own->queue);
  own->queued = 0;
}

void hcen_guile_forget_allocations(hcen_guile_thread *thread) {
  hcen_guile_free(thread->allocations.addresses);
}

uint64_t hcen_guile_allocated_by_compiler(void) { return compilers_bytes; }

bool hcen_guile_allocates_out_of_reach(void) {
  return atomic_exchange(&is_out_of_reach, false);
}

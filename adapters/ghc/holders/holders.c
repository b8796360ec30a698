/* The roots of GHC's heap, in the order of their claim on what they share. */
#include "adapters/ghc/holders/holders.h"

#include <malloc.h>

#include "adapters/ghc/census/blocks.h"
#include "adapters/ghc/census/uncollected.h"
#include "adapters/ghc/holders/holders_walk.h"

/* Lists the CAFs that the interpreter keeps for good. The runtime hides it, so
 * it is NULL in a dynamically linked program. */
extern void markCAFs(void (*take)(void *, StgClosure **), void *context)
    __attribute__((weak));

enum { CHAIN_LIMIT = 7 };

/* One part in this many of the heap is worth a search. */
enum { MISSING_SHARE = 500 };

/* The trace may use an eighth of the live heap, or else this much. */
enum { HEAP_PER_TRACE_BYTE = 8, LEAST_TRACE_BYTES = 16 << 20 };

/* A pinned block that is still being filled is on no list, and the collector
 * does not count it as live. */
static void find_pinned_blocks(hcen_ghc_walk *walk, const generation *age) {
  for (const bdescr *block = age->large_objects; block; block = block->link) {
    if (block->flags & BF_PINNED) {
      hcen_ghc_set_add(&walk->live_pinned_blocks, block);
    }
  }
}

static void add_root(hcen_ghc_walk *walk, uint64_t root, const void *pointer) {
  const StgClosure *closure = hcen_ghc_untagged(pointer);
  if (hcen_ghc_in_heap(walk, closure)) {
    hcen_trace_root(walk->trace, root, closure);
  } else if (closure) {
    hcen_ghc_reach_static(walk, closure);
  }
}

/* An evaluated CAF starts a chain under the table that it had as a thunk. */
static void follow_static(hcen_ghc_walk *walk, const StgClosure *closure) {
  const StgInfoTable *table = get_itbl(closure);
  if (table->type == IND_STATIC) {
    const StgIndStatic *caf = (const StgIndStatic *)closure;
    const void *name = caf->saved_info ? caf->saved_info : caf->header.info;
    add_root(walk, (uintptr_t)name, caf->indirectee);
    return;
  }
  if (table->type > THUNK_STATIC) return;
  if (table->type >= FUN) hcen_ghc_reach_code(walk, table);
  if (table->type == THUNK_STATIC) return;
  for (size_t i = 0; i < table->layout.payload.ptrs; i++) {
    add_root(walk, (uintptr_t)closure->header.info, closure->payload[i]);
  }
}

/* Traces what is queued, and the static closures that it leads to. `followed`
 * counts those that have had their turn. */
static void settle(hcen_ghc_walk *walk, size_t *followed) {
  do {
    while (*followed < walk->statics.count) {
      follow_static(walk, walk->statics.members[(*followed)++]);
    }
    hcen_trace_run(walk->trace);
  } while (*followed < walk->statics.count);
}

static const generation *older(const generation *age) {
  return age == oldest_gen ? NULL : age->to;
}

static void each_thread(hcen_ghc_walk *walk, const StgTSO *resurrected,
                        void (*take)(hcen_ghc_walk *, const StgTSO *)) {
  hcen_ghc_thread_cursor cursor = hcen_ghc_first_thread(resurrected);
  for (const StgTSO *thread; (thread = hcen_ghc_next_thread(&cursor));) {
    if (!hcen_ghc_has_ended(thread)) take(walk, thread);
  }
}

static void add_thread_root(hcen_ghc_walk *walk, const void *pointer) {
  add_root(walk, hcen_ghc_label_identity(HCEN_GHC_THREAD), pointer);
}

static void add_thread_and_code(hcen_ghc_walk *walk, const StgTSO *thread) {
  add_thread_root(walk, thread);
  hcen_ghc_reach_stack_code(walk, thread->stackobj);
}

static void add_stack(hcen_ghc_walk *walk, const StgTSO *thread) {
  hcen_ghc_add_stack(walk, thread->stackobj);
}

static void add_thread_fields(hcen_ghc_walk *walk, const StgTSO *thread) {
  hcen_ghc_thread_fields(walk, thread, add_thread_root);
}

/* A run queue may still hold one. The collector lists only those it kept. */
static void add_ended_threads(hcen_ghc_walk *walk) {
  for (const generation *age = g0; age; age = older(age)) {
    for (const StgTSO *thread = age->threads; thread != END_TSO_QUEUE;
         thread = thread->global_link) {
      if (hcen_ghc_has_ended(thread)) add_thread_root(walk, thread);
    }
  }
}

static void add_kept_caf(void *context, StgClosure **value) {
  const char *caf = (const char *)value - offsetof(StgIndStatic, indirectee);
  hcen_ghc_reach_static(context, (const StgClosure *)caf);
}

/* The runtime keeps the table's size to itself, but it is a power of two and
 * comes from malloc. A free entry is NULL or points to the next free one. */
static void add_stable_pointers(hcen_ghc_walk *walk) {
  const spEntry *table = stable_ptr_table;
  size_t count = malloc_usable_size(stable_ptr_table) / sizeof *table;
  while (count & (count - 1)) count &= count - 1;
  for (size_t i = 0; i < count; i++) {
    uintptr_t offset = (uintptr_t)table[i].addr - (uintptr_t)table;
    if (offset < count * sizeof *table) continue;
    add_root(walk, hcen_ghc_label_identity(HCEN_GHC_STABLE_POINTER),
             table[i].addr);
  }
}

static void add_weak_pointers(hcen_ghc_walk *walk) {
  hcen_ghc_weak_cursor cursor = hcen_ghc_first_weak();
  for (const StgWeak *weak; (weak = hcen_ghc_next_weak(&cursor));) {
    add_root(walk, hcen_ghc_label_identity(HCEN_GHC_WEAK_POINTER), weak);
  }
}

typedef struct weak_pass {
  hcen_ghc_walk *walk;
  size_t *followed;
} weak_pass;

static bool is_alive(void *context, const StgClosure *key) {
  hcen_ghc_walk *walk = ((weak_pass *)context)->walk;
  return !hcen_ghc_in_heap(walk, key) ||
         hcen_trace_has_reached(walk->trace, key);
}

static bool keep_weakly(void *context, const void *pointer) {
  const weak_pass *pass = context;
  if (hcen_ghc_in_heap(pass->walk, pointer) &&
      is_alive(context, hcen_ghc_untagged(pointer))) {
    return false;
  }
  add_root(pass->walk, hcen_ghc_label_identity(HCEN_GHC_WEAK_POINTER), pointer);
  size_t before = *pass->followed;
  settle(pass->walk, pass->followed);
  return hcen_ghc_in_heap(pass->walk, pointer) || *pass->followed > before;
}

static bool is_message(const StgInfoTable *info) {
#if __GLASGOW_HASKELL__ >= 906
  if (info == &stg_MSG_CLONE_STACK_info) return true;
#endif
  return info == &stg_MSG_TRY_WAKEUP_info || info == &stg_MSG_THROWTO_info ||
         info == &stg_MSG_BLACKHOLE_info || info == &stg_MSG_NULL_info;
}

static void add_unlisted_roots_of(hcen_ghc_walk *walk, hcen_block block) {
  for (StgPtr at = (StgPtr)block.start; at < (StgPtr)block.end;
       at += heap_view_closureSize((StgClosure *)at)) {
    const StgInfoTable *info = ((const StgClosure *)at)->header.info;
    if (info == &stg_DEAD_WEAK_info || info == &stg_C_FINALIZER_LIST_info) {
      add_root(walk, hcen_ghc_label_identity(HCEN_GHC_WEAK_POINTER), at);
    } else if (is_message(info)) {
      add_thread_root(walk, at);
    }
  }
}

/* Weak pointers that died in this collection wait for their finalizers, and
 * messages for their capability, on lists that the runtime keeps to itself. So
 * they take a walk of the heap to find. */
static void add_unlisted_roots(hcen_ghc_walk *walk) {
  hcen_ghc_scan scan;
  hcen_ghc_batch batch;
  hcen_ghc_scan_begin(&scan);
  while (hcen_ghc_scan_next(&scan, &batch)) {
    for (size_t i = 0; i < batch.count; i++) {
      add_unlisted_roots_of(walk, batch.blocks[i]);
    }
  }
  hcen_ghc_scan_end(&scan);
}

/* CAFs go before stacks: a global that a frame is also using would keep its
 * value without the frame. */
static void trace_roots(hcen_ghc_walk *walk, const StgTSO *resurrected,
                        uint64_t live_bytes) {
  size_t followed = 0;
  each_thread(walk, resurrected, add_thread_and_code);
  settle(walk, &followed);
  each_thread(walk, resurrected, add_stack);
  settle(walk, &followed);
  each_thread(walk, resurrected, add_thread_fields);
  settle(walk, &followed);
  if (markCAFs) markCAFs(add_kept_caf, walk);
  add_stable_pointers(walk);
  settle(walk, &followed);
  add_weak_pointers(walk);
  settle(walk, &followed);
  if (walk->uncollected) {
    weak_pass pass = {walk, &followed};
    hcen_ghc_follow_weak_pointers(is_alive, keep_weakly, &pass);
    return;
  }
  add_ended_threads(walk);
  settle(walk, &followed);
  /* In a dynamic program we come too late for a plain walk of the heap. */
  if (hcen_ghc_is_static() &&
      walk->counted_bytes < live_bytes - live_bytes / MISSING_SHARE) {
    add_unlisted_roots(walk);
    settle(walk, &followed);
  }
}

/* Returns whether every set had the memory that it needed. */
static bool free_sets(hcen_ghc_walk *walk) {
  hcen_ghc_set *sets[] = {&walk->statics, &walk->live_pinned_blocks,
                          &walk->counted_wholes};
  bool complete = true;
  for (size_t i = 0; i < sizeof sets / sizeof *sets; i++) {
    complete = complete && !sets[i]->failed;
    hcen_ghc_set_free(sets[i]);
  }
  return complete;
}

void hcen_ghc_trace_holders(const hcen_frames *frames,
                            const hcen_ghc_trace_request *request) {
  hcen_census *census = frames->holders ? frames->holders : frames->heap;
  uint64_t live_bytes = request->live_bytes;
  hcen_block heap = hcen_ghc_heap_extent();
  hcen_allocator allocator = hcen_monitor_allocator(frames->monitor);
  hcen_ghc_walk walk = {
      .uncollected = request->uncollected,
      .statics.allocator = allocator,
      .live_pinned_blocks.allocator = allocator,
      .counted_wholes.allocator = allocator,
      .heap_start = (uintptr_t)heap.start,
      .heap_size = (uintptr_t)heap.end - (uintptr_t)heap.start,
  };
  uint64_t allowance = live_bytes / HEAP_PER_TRACE_BYTE;
  hcen_trace_config config = {
      .size = sizeof config,
      .domain = frames->domain,
      .visit = hcen_ghc_visit,
      .is_holder = hcen_ghc_is_holder,
      .context = &walk,
      .heap = request->uncollected && frames->holders ? frames->heap : NULL,
      .granule = 2 * sizeof(StgWord), /* The smallest closure. */
      .chain_limit = CHAIN_LIMIT,
      .memory_limit =
          allowance > LEAST_TRACE_BYTES ? allowance : LEAST_TRACE_BYTES,
  };
  walk.trace = hcen_trace_begin(census, &config);
  if (!walk.trace) return;
  walk.waste = hcen_ghc_begin_waste(frames, live_bytes);
  for (const generation *age = g0; age; age = older(age)) {
    find_pinned_blocks(&walk, age);
  }
  trace_roots(&walk, request->resurrected, live_bytes);
  hcen_ghc_end_waste(walk.waste);
  hcen_trace_end(walk.trace);
  if (!free_sets(&walk)) hcen_set_flags(census, HCEN_FRAME_INCOMPLETE);
}

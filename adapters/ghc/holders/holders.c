/* The roots of GHC's heap, in the order of their claim on what they share. */
#include "adapters/ghc/holders/holders.h"

#include <malloc.h>

#include "adapters/ghc/cells/probes.h"
#include "adapters/ghc/cells/tracked.h"
#include "adapters/ghc/cells/writes.h"
#include "adapters/ghc/census/blocks.h"
#include "adapters/ghc/census/uncollected.h"
#include "adapters/ghc/holders/holders_walk.h"

/* Lists the CAFs that the interpreter keeps for good. The runtime hides it, so
 * it is NULL in a dynamically linked program. */
extern void markCAFs(void (*take)(void *, StgClosure **), void *context)
    __attribute__((weak));

extern bdescr *nonmoving_compact_objects __attribute__((weak));
extern bdescr *nonmoving_marked_compact_objects __attribute__((weak));

enum { CHAIN_LIMIT = 7 };

/* So many of the oldest threads claim in turn, and have their variables named.
 * Looking for those names may take a step for so many bytes of the heap. */
enum { ELDERS = 64, HEAP_PER_SEARCH_STEP = 256, LEAST_SEARCH_STEPS = 65536 };

typedef struct roots {
  const hcen_ghc_trace_request *request;
  const StgTSO *elders[ELDERS];
  size_t elder_count;
  bool has_unlisted;
} roots;

static struct { hcen_series *threads, *writes; } series;

void hcen_ghc_open_holders(hcen_monitor *monitor) {
  hcen_recorder *recorder = hcen_monitor_recorder(monitor);
  hcen_domain *domain = hcen_monitor_domain(monitor);
  hcen_lock(recorder);
  series.threads = hcen_ghc_declare_threads(recorder, domain);
  if (hcen_ghc_start_probes(hcen_monitor_allocator(monitor))) {
    series.writes = hcen_ghc_declare_writes(recorder, domain);
  }
  hcen_unlock(recorder);
}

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
  hcen_ghc_site *fields = hcen_ghc_known_fields(walk, table);
  for (size_t i = 0; i < table->layout.payload.ptrs; i++) {
    uint64_t field =
        fields ? hcen_ghc_holder_identity(walk->recorder, &fields[i]) : 0;
    add_root(walk, field ? field : (uintptr_t)closure->header.info,
             closure->payload[i]);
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

typedef void take_thread(hcen_ghc_walk *walk, roots *all, const StgTSO *thread);

static void each_thread(hcen_ghc_walk *walk, roots *all, take_thread *take) {
  hcen_ghc_thread_cursor cursor =
      hcen_ghc_first_thread(all->request->resurrected);
  for (const StgTSO *thread; (thread = hcen_ghc_next_thread(&cursor));) {
    if (!hcen_ghc_has_ended(thread)) take(walk, all, thread);
  }
}

static void add_thread_root(hcen_ghc_walk *walk, const void *pointer) {
  add_root(walk, hcen_ghc_label_identity(HCEN_GHC_THREAD), pointer);
}

/* The runtime's lists change their order with each collection, and so would the
 * owner of what two threads share. */
static void add_thread(hcen_ghc_walk *walk, roots *all, const StgTSO *thread) {
  hcen_ghc_add_thread(walk, thread);
  size_t at = all->elder_count;
  for (; at > 0 && all->elders[at - 1]->id > thread->id; at--) {
    if (at < ELDERS) all->elders[at] = all->elders[at - 1];
  }
  if (at < ELDERS) all->elders[at] = thread;
  all->elder_count += all->elder_count < ELDERS;
}

static void add_stack_if_younger(hcen_ghc_walk *walk, roots *all,
                                 const StgTSO *thread) {
  if (thread->id > all->elders[all->elder_count - 1]->id) {
    hcen_ghc_add_thread_stack(walk, thread);
  }
}

static void add_stacks(hcen_ghc_walk *walk, roots *all) {
  walk->bridge_count = 0;
  walk->is_elder = true;
  for (size_t i = 0; i < all->elder_count; i++) {
    hcen_ghc_add_thread_stack(walk, all->elders[i]);
  }
  walk->is_elder = false;
  each_thread(walk, all, add_stack_if_younger);
}

static void add_thread_fields(hcen_ghc_walk *walk, roots *all,
                              const StgTSO *thread) {
  (void)all;
  hcen_ghc_add_thread_fields(walk, thread);
}

/* Each is alive, as a major collection has just found. */
static void add_named_cells(hcen_ghc_walk *walk) {
  const hcen_ghc_tracked *cells = &hcen_ghc_lists[HCEN_GHC_CELLS];
  for (size_t i = 0; i < cells->count; i++) {
    const hcen_ghc_cell_name *name = cells->entries[i].owner;
    if (!name->identity || !hcen_ghc_starts_chain(name)) continue;
    hcen_trace_root(walk->trace, name->identity, cells->entries[i].closure);
    hcen_trace_run(walk->trace);
  }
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

/* Cells and CAFs go before stacks: a global that a frame is also using would
 * keep its value without the frame. */
static void trace_roots(hcen_ghc_walk *walk, roots *all) {
  uint64_t live_bytes = all->request->live_bytes;
  size_t followed = 0;
  all->elder_count = 0;
  walk->last_code = walk->traced_stack = NULL;
  walk->search_steps = LEAST_SEARCH_STEPS + live_bytes / HEAP_PER_SEARCH_STEP;
  each_thread(walk, all, add_thread);
  if (!walk->uncollected) add_named_cells(walk);
  settle(walk, &followed);
  add_stacks(walk, all);
  settle(walk, &followed);
  each_thread(walk, all, add_thread_fields);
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
  all->has_unlisted |=
      hcen_ghc_is_wrapped() &&
      hcen_trace_bytes(walk->trace) < live_bytes - live_bytes / MISSING_SHARE;
  if (all->has_unlisted) {
    add_unlisted_roots(walk);
    settle(walk, &followed);
  }
}

/* Returns whether the set had the memory that it needed. */
static bool empty_set(hcen_ghc_set *set) {
  bool is_complete = !set->failed;
  hcen_ghc_set_free(set);
  return is_complete;
}

static void set_regions_apart(hcen_trace *trace, const bdescr *first) {
  for (; first; first = first->link) {
    for (const StgCompactNFDataBlock *part = (const void *)first->start; part;
         part = part->next) {
      size_t bytes = (size_t)Bdescr((StgPtr)part)->blocks * BLOCK_SIZE;
      hcen_trace_set_apart(trace, part, (const char *)part + bytes);
    }
  }
}

/* The size of a closure here is not what the census charges for it. */
static void set_blocks_apart(hcen_trace *trace) {
  for (const generation *age = g0; age; age = older(age)) {
    set_regions_apart(trace, age->compact_objects);
  }
  if (RtsFlags.GcFlags.useNonmoving) {
    set_regions_apart(trace, nonmoving_compact_objects);
    set_regions_apart(trace, nonmoving_marked_compact_objects);
  }
  const bdescr *newest = hcen_ghc_own_registers()->rCurrentAlloc;
  if (newest) hcen_trace_set_apart(trace, newest->start, newest->free);
}

static void reach_outside(void *context, const void *pointer) {
  if (pointer) hcen_ghc_reach_static(context, pointer);
}

static hcen_census *traced_census(const hcen_frames *frames) {
  return frames->holders ? frames->holders : frames->heap;
}

static hcen_trace *begin_trace(hcen_ghc_walk *walk, const hcen_frames *frames,
                               uint64_t live_bytes) {
  hcen_block heap = hcen_ghc_heap_extent();
  walk->heap_start = (uintptr_t)heap.start;
  walk->heap_size = (uintptr_t)heap.end - (uintptr_t)heap.start;
  hcen_shapes shapes = {.size = sizeof shapes,
                        .shape_of = hcen_ghc_shape_of,
                        .tag_mask = TAG_MASK,
                        .start = heap.start,
                        .end = heap.end,
                        .outside = reach_outside};
  uint64_t allowance = live_bytes / HEAP_PER_TRACE_BYTE;
  hcen_trace_config config = {
      .size = sizeof config,
      .domain = frames->domain,
      .visit = hcen_ghc_visit,
      .is_holder = hcen_ghc_is_holder,
      .context = walk,
      .granule = 2 * sizeof(StgWord), /* The smallest closure. */
      .chain_limit = CHAIN_LIMIT,
      .memory_limit =
          allowance > LEAST_TRACE_BYTES ? allowance : LEAST_TRACE_BYTES,
      .heap = walk->uncollected && frames->holders ? frames->heap : NULL,
      .heap_identity = hcen_ghc_whole_identity,
      .shared = true,
      .shapes = &shapes,
  };
  return hcen_trace_begin(traced_census(frames), &config);
}

/* The rows of other series are added in the first pass alone. */
static void trace_first(hcen_ghc_walk *walk, roots *all,
                        const hcen_frames *frames) {
  const hcen_ghc_cell_name *cells = NULL;
  walk->waste = hcen_ghc_begin_waste(frames, all->request->live_bytes);
  if (walk->keeps_chains) {
    hcen_ghc_index_tracked();
    cells = hcen_ghc_intern_cells(walk->recorder);
    hcen_ghc_find_busy_cells(walk);
    walk->thread_rows = hcen_frames_begin(frames, series.threads);
    walk->write_rows = hcen_frames_begin(frames, series.writes);
  }
  trace_roots(walk, all);
  if (walk->write_rows) {
    hcen_ghc_add_writes(walk->recorder, walk->write_rows, walk->trace, cells);
  }
  hcen_ghc_end_waste(walk->waste);
  walk->waste = NULL;
  walk->thread_rows = walk->write_rows = NULL;
}

void hcen_ghc_trace_holders(const hcen_frames *frames,
                            const hcen_ghc_trace_request *request) {
  hcen_ghc_set empty = {.allocator = hcen_monitor_allocator(frames->monitor)};
  hcen_ghc_walk walk = {.recorder = hcen_monitor_recorder(frames->monitor),
                        .uncollected = request->uncollected,
                        .keeps_chains = frames->holders != NULL,
                        .statics = empty,
                        .live_pinned_blocks = empty,
                        .counted_wholes = empty};
  uint64_t start_ns = hcen_now(walk.recorder);
  walk.trace = begin_trace(&walk, frames, request->live_bytes);
  if (!walk.trace) return;
  set_blocks_apart(walk.trace);
  for (const generation *age = g0; age; age = older(age)) {
    find_pinned_blocks(&walk, age);
  }
  roots all = {.request = request};
  trace_first(&walk, &all, frames);
  bool is_complete = true;
  for (;;) {
    is_complete &= empty_set(&walk.statics);
    is_complete &= empty_set(&walk.counted_wholes);
    if (!hcen_trace_again(walk.trace)) break;
    trace_roots(&walk, &all);
  }
  hcen_trace_end(walk.trace);
  hcen_ghc_drop_index();
  if (!request->uncollected) {
    hcen_set_cost(frames->holders, hcen_now(walk.recorder) - start_ns);
  }
  if (!empty_set(&walk.live_pinned_blocks) || !is_complete) {
    hcen_set_flags(traced_census(frames), HCEN_FRAME_INCOMPLETE);
  }
}

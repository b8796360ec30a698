/* The size and the children of each type of closure. */
#include "adapters/ghc/census/uncollected.h"
#include "adapters/ghc/holders/holders_walk.h"

/* Of an array's elements in one visit, which bounds the trace's queue. */
enum { ARRAY_SLICE = 1024 };

/* Most are constants such as [] and small numbers, which lead nowhere. */
static inline void reach_static(hcen_ghc_walk *walk,
                                const StgClosure *closure) {
  unsigned type = get_itbl(closure)->type;
  if (type != CONSTR_NOCAF && type != CONSTR_0_1 && type != CONSTR_0_2) {
    hcen_ghc_set_add(&walk->statics, closure);
  }
}

void hcen_ghc_reach_static(hcen_ghc_walk *walk, const StgClosure *closure) {
  reach_static(walk, closure);
}

void hcen_ghc_reach_code(hcen_ghc_walk *walk, const StgInfoTable *table) {
  if (!table->srt || table == walk->last_code) return;
  walk->last_code = table;
  const void *srt;
  if (table->type >= FUN && table->type <= FUN_STATIC) {
    srt = GET_FUN_SRT(itbl_to_fun_itbl(table));
  } else if (table->type >= THUNK && table->type <= THUNK_STATIC) {
    srt = GET_SRT(itbl_to_thunk_itbl(table));
  } else {
    srt = GET_SRT(itbl_to_ret_itbl(table));
  }
  hcen_ghc_reach_static(walk, hcen_ghc_untagged(srt));
}

void hcen_ghc_thread_fields(hcen_ghc_walk *walk, const StgTSO *thread,
                            void (*take)(hcen_ghc_walk *, const void *)) {
  take(walk, thread->_link);
  take(walk, thread->trec);
  take(walk, thread->blocked_exceptions);
  take(walk, thread->bq);
#if __GLASGOW_HASKELL__ >= 906
  take(walk, thread->label);
#endif
  switch (thread->why_blocked) {
    case NotBlocked:
    case BlockedOnMVar:
    case BlockedOnMVarRead:
    case BlockedOnBlackHole:
    case BlockedOnMsgThrowTo:
      take(walk, thread->block_info.closure);
      break;
    default:
      break;
  }
}

static inline void reach_all(hcen_ghc_walk *walk, StgClosure *const *pointers,
                             size_t count) {
  /* The last one named is visited first. Leaving a list's tail for later keeps
   * its elements from piling up in the queue. */
  while (count > 0) hcen_ghc_reach(walk, pointers[--count]);
}

static void reach_slice(hcen_ghc_walk *walk, StgClosure *const *elements,
                        size_t count, uint32_t position) {
  size_t first = (size_t)position * ARRAY_SLICE;
  size_t left = count - first;
  if (left > ARRAY_SLICE) hcen_trace_resume(walk->trace, position + 1);
  reach_all(walk, elements + first, left < ARRAY_SLICE ? left : ARRAY_SLICE);
}

static void reach_transaction_log(hcen_ghc_walk *walk,
                                  const StgTRecChunk *chunk) {
  hcen_ghc_reach(walk, chunk->prev_chunk);
  for (size_t i = 0; i < chunk->next_entry_idx; i++) {
    reach_all(walk, (StgClosure *const *)hcen_ghc_log_entry(chunk, i), 3);
  }
}

/* The stack of a thread that still runs is a root of its own. */
static void reach_thread(hcen_ghc_walk *walk, const StgTSO *thread) {
  if (!hcen_ghc_has_ended(thread)) return;
  hcen_ghc_reach(walk, thread->stackobj);
  hcen_ghc_thread_fields(walk, thread, hcen_ghc_reach);
}

/* A weak pointer does not hold its key. */
static void reach_weak(hcen_ghc_walk *walk, const StgWeak *weak) {
  hcen_ghc_reach(walk, weak->cfinalizers);
  if (walk->uncollected) return; /* The rest waits for its key. */
  hcen_ghc_reach(walk, weak->value);
  hcen_ghc_reach(walk, weak->finalizer);
}

/* Makes a cell's name, if it has one, the holder of the children named next. */
static bool enter_named_cell(hcen_ghc_walk *walk, const StgClosure *cell) {
  const hcen_ghc_cell_name *name = hcen_ghc_shown_cell(cell);
  if (!name) return false;
  if (hcen_ghc_starts_chain(name)) {
    walk->root = name->identity;
  } else {
    hcen_ghc_count(walk, name->identity, 0, 0);
  }
  return true;
}

/* A cell's info table flips between clean and dirty; its label stays. */
static void reach_cell(hcen_ghc_walk *walk, const StgClosure *cell,
                       hcen_ghc_label label) {
  if (!enter_named_cell(walk, cell)) {
    hcen_ghc_count(walk, hcen_ghc_label_identity(label), 0, 0);
  }
  reach_all(walk, cell->payload, get_itbl(cell)->layout.payload.ptrs);
}

static void reach_from_uncommon(hcen_ghc_walk *walk, const StgClosure *closure,
                                uint32_t position) {
  const StgInfoTable *table = get_itbl(closure);
  switch (table->type) {
    case THUNK_SELECTOR:
      hcen_ghc_reach(walk, ((const StgSelector *)closure)->selectee);
      break;
    case PAP: {
      const StgPAP *call = (const StgPAP *)closure;
      hcen_ghc_reach_arguments(walk, call->fun, call->payload, call->n_args);
      break;
    }
    case AP: {
      const StgAP *call = (const StgAP *)closure;
      hcen_ghc_reach_arguments(walk, call->fun, call->payload, call->n_args);
      break;
    }
    case AP_STACK: {
      const StgAP_STACK *frozen = (const StgAP_STACK *)closure;
      hcen_ghc_reach(walk, frozen->fun);
      hcen_ghc_reach_frames(walk, (const StgWord *)frozen->payload,
                            frozen->size);
      break;
    }
#ifdef CONTINUATION
    case CONTINUATION: {
      const StgContinuation *frozen = (const StgContinuation *)closure;
      hcen_ghc_reach_frames(walk, frozen->stack, frozen->stack_size);
      break;
    }
#endif
    case MUT_ARR_PTRS_CLEAN:
    case MUT_ARR_PTRS_DIRTY:
    case MUT_ARR_PTRS_FROZEN_CLEAN:
    case MUT_ARR_PTRS_FROZEN_DIRTY: {
      const StgMutArrPtrs *array = (const StgMutArrPtrs *)closure;
      enter_named_cell(walk, closure);
      reach_slice(walk, array->payload, array->ptrs, position);
      break;
    }
    case SMALL_MUT_ARR_PTRS_CLEAN:
    case SMALL_MUT_ARR_PTRS_DIRTY:
    case SMALL_MUT_ARR_PTRS_FROZEN_CLEAN:
    case SMALL_MUT_ARR_PTRS_FROZEN_DIRTY: {
      const StgSmallMutArrPtrs *array = (const StgSmallMutArrPtrs *)closure;
      enter_named_cell(walk, closure);
      reach_slice(walk, array->payload, array->ptrs, position);
      break;
    }
    case MUT_VAR_CLEAN:
    case MUT_VAR_DIRTY:
      reach_cell(walk, closure, HCEN_GHC_IOREF);
      break;
    case MVAR_CLEAN:
    case MVAR_DIRTY:
      reach_cell(walk, closure, HCEN_GHC_MVAR);
      break;
    case TVAR:
      reach_cell(walk, closure, HCEN_GHC_TVAR);
      break;
    case TSO:
      reach_thread(walk, (const StgTSO *)closure);
      break;
    case WEAK:
      reach_weak(walk, (const StgWeak *)closure);
      break;
    case TREC_CHUNK:
      reach_transaction_log(walk, (const StgTRecChunk *)closure);
      break;
    case BCO:
    case IND:
    case BLACKHOLE:
    case BLOCKING_QUEUE:
    case PRIM:
    case MUT_PRIM:
      reach_all(walk, closure->payload, table->layout.payload.ptrs);
      break;
    default:
      break;
  }
}

static uint64_t identity_of(const StgClosure *closure) {
  return (uintptr_t)closure->header.info;
}

static uint64_t bytes_in_use(const bdescr *block) {
  return (uint64_t)(block->free - block->start) * sizeof(StgWord);
}

/* One live object keeps a whole compact region, which points nowhere else. */
static void count_compact(hcen_ghc_walk *walk, const StgClosure *closure) {
  const bdescr *block = Bdescr((StgPtr)closure);
  if (block->blocks == 0) block = block->link;
  const StgCompactNFData *region =
      ((const StgCompactNFDataBlock *)block->start)->owner;
  if (!hcen_ghc_set_add(&walk->counted_wholes, region)) return;
  hcen_ghc_count(walk, identity_of((const StgClosure *)region),
                 region->totalW * sizeof(StgWord), 1);
}

/* One live object keeps a whole pinned block, so the first is charged for it.
 */
static void count_pinned(hcen_ghc_walk *walk, const StgClosure *closure,
                         const bdescr *block) {
  if (((block->flags & BF_NONMOVING) ||
       hcen_ghc_set_has(&walk->live_pinned_blocks, block)) &&
      hcen_ghc_set_add(&walk->counted_wholes, block)) {
    hcen_ghc_count(walk, identity_of(closure), bytes_in_use(block), 1);
  }
}

/* What the census charges for a closure. One made since the collection, such
 * as the thread that runs finalizers, is not in it. */
static uint64_t census_bytes(const StgClosure *closure, const bdescr *block) {
  if (!(block->flags & (BF_EVACUATED | BF_NONMOVING))) return 0;
  if (block->flags & BF_LARGE) return bytes_in_use(block);
  return heap_view_closureSize((StgClosure *)closure) * sizeof(StgWord);
}

/* Constructors, functions and thunks: pointers first, then other words. */
static bool has_plain_layout(const StgInfoTable *table) {
  return table->type < THUNK_STATIC;
}

static void reach_fields(hcen_ghc_walk *walk, const StgClosure *record,
                         hcen_ghc_site *fields) {
  for (size_t i = get_itbl(record)->layout.payload.ptrs; i-- > 0;) {
    const StgClosure *child = hcen_ghc_untagged(record->payload[i]);
    if (hcen_ghc_in_heap(walk, child)) {
      hcen_trace_edge(walk->trace,
                      hcen_ghc_holder_identity(walk->recorder, &fields[i]),
                      child);
    } else {
      reach_static(walk, child);
    }
  }
}

static void reach_from_plain(hcen_ghc_walk *walk, const StgClosure *closure) {
  const StgInfoTable *table = get_itbl(closure);
  hcen_ghc_site *fields = hcen_ghc_known_fields(walk, table);
  if (fields) {
    reach_fields(walk, closure, fields);
    return;
  }
  if (table->type >= FUN) hcen_ghc_reach_code(walk, table);
  if (walk->waste && hcen_ghc_is_slice(table)) {
    hcen_ghc_weigh_slice(walk->waste, walk->trace, closure);
  }
  reach_all(walk,
            table->type >= THUNK ? ((const StgThunk *)closure)->payload
                                 : closure->payload,
            table->layout.payload.ptrs);
}

void hcen_ghc_visit(void *context, hcen_trace *trace, const void *object,
                    uint32_t position) {
  hcen_ghc_walk *walk = context;
  const StgClosure *closure = object;
  if (hcen_ghc_visit_bridge(walk, object)) return;
  const bdescr *block = Bdescr((StgPtr)closure);
  if (block->flags & BF_COMPACT) {
    count_compact(walk, closure);
    return;
  }
  if ((block->flags & BF_LARGE) && position == 0) {
    hcen_ghc_weigh_unmoving(walk->waste, trace, closure);
  }
  if (block->flags & BF_PINNED) {
    count_pinned(walk, closure, block);
    return;
  }
  const StgClosure *replacement =
      walk->uncollected ? hcen_ghc_replacement(closure) : NULL;
  if (replacement) {
    hcen_ghc_count(walk, identity_of(closure), 0, 0);
    hcen_ghc_reach(walk, replacement);
    hcen_ghc_hand_over(walk);
    return;
  }
  uint64_t bytes = position == 0 ? census_bytes(closure, block) : 0;
  if (get_itbl(closure)->type == STACK) {
    hcen_ghc_visit_stack(walk, (const StgStack *)closure, bytes);
    return;
  }
  hcen_ghc_count(walk, identity_of(closure), bytes, bytes > 0);
  if (has_plain_layout(get_itbl(closure))) {
    reach_from_plain(walk, closure);
  } else {
    reach_from_uncommon(walk, closure, position);
  }
  hcen_ghc_hand_over(walk);
  walk->root = 0;
}

bool hcen_ghc_shape_of(void *context, const void *object, hcen_shape *shape) {
  hcen_ghc_walk *walk = context;
  const StgInfoTable *table = get_itbl(object);
  if (!has_plain_layout(table) || hcen_ghc_is_slice(table)) return false;
  size_t header =
      table->type >= THUNK ? sizeofW(StgThunkHeader) : sizeofW(StgHeader);
  size_t pointers = table->layout.payload.ptrs;
  shape->bytes = (header + pointers + table->layout.payload.nptrs) * sizeof(W_);
  shape->first_pointer = header;
  shape->pointer_count = pointers;
  if (table->type >= FUN) hcen_ghc_reach_code(walk, table);
  hcen_ghc_site *fields = hcen_ghc_known_fields(walk, table);
  for (size_t i = 0; fields && i < pointers && i < HCEN_SHAPE_POINTERS; i++) {
    shape->edges[i] = hcen_ghc_holder_identity(walk->recorder, &fields[i]);
  }
  return shape->bytes < LARGE_OBJECT_THRESHOLD;
}

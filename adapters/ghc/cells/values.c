#include "adapters/ghc/cells/values.h"

#include "adapters/ghc/cells/tracked.h"

enum { MOST_STEPS = 8, LARGEST_READ_ARRAY = 128 };

#define LOAD(place) __atomic_load_n(&(place), __ATOMIC_ACQUIRE)

static const StgInfoTable *table_of(const StgClosure *closure) {
  return INFO_PTR_TO_STRUCT(LOAD(closure->header.info));
}

static void find_children(hcen_ghc_value *value) {
  const StgClosure *closure = value->closure;
  unsigned type = value->table->type;
  if (type < THUNK_STATIC) {
    value->children =
        type >= THUNK ? ((const StgThunk *)closure)->payload : closure->payload;
    value->child_count = value->table->layout.payload.ptrs;
  } else if (type == THUNK_SELECTOR) {
    value->children = &((const StgSelector *)closure)->selectee;
    value->child_count = 1;
  } else if (type == SMALL_MUT_ARR_PTRS_FROZEN_CLEAN ||
             type == SMALL_MUT_ARR_PTRS_FROZEN_DIRTY) {
    const StgSmallMutArrPtrs *array = (const StgSmallMutArrPtrs *)closure;
    value->children = array->payload;
    value->child_count = array->ptrs <= LARGEST_READ_ARRAY ? array->ptrs : 0;
  }
}

static bool read_within(const StgClosure *pointer, hcen_ghc_value *value,
                        unsigned steps) {
  for (; steps > 0; steps--) {
    const StgClosure *closure = UNTAG_CONST_CLOSURE(pointer);
    if (!hcen_ghc_is_collected(closure)) return false;
    *value = (hcen_ghc_value){.closure = closure, .table = table_of(closure)};
    find_children(value);
    unsigned type = value->table->type;
    hcen_ghc_value from;
    if (type == IND || type == BLACKHOLE) {
      pointer = LOAD(((const StgInd *)closure)->indirectee);
      /* Until it has a value, a black hole points to a thread. */
      if (type == BLACKHOLE && !GET_CLOSURE_TAG(pointer)) return true;
    } else if (type == THUNK_SELECTOR &&
               read_within(value->children[0], &from, steps / 2) &&
               from.table->type <= CONSTR_NOCAF) {
      pointer = from.children[value->table->layout.selector_offset];
    } else {
      return true;
    }
  }
  return false;
}

bool hcen_ghc_read_value(const StgClosure *pointer, hcen_ghc_value *value) {
  const StgClosure *closure = UNTAG_CONST_CLOSURE(pointer);
  if (!hcen_ghc_is_collected(closure)) return false;
  const StgInfoTable *table = table_of(closure);
  if (table->type > CONSTR_NOCAF)
    return read_within(pointer, value, MOST_STEPS);
  /* The usual case, for which the general way takes twice as long. */
  *value = (hcen_ghc_value){.closure = closure,
                            .table = table,
                            .children = closure->payload,
                            .child_count = table->layout.payload.ptrs};
  return true;
}

bool hcen_ghc_is_cell(unsigned type) {
  switch (type) {
    case MUT_VAR_CLEAN:
    case MUT_VAR_DIRTY:
    case MVAR_CLEAN:
    case MVAR_DIRTY:
    case TVAR:
    case MUT_ARR_PTRS_CLEAN:
    case MUT_ARR_PTRS_DIRTY:
    case SMALL_MUT_ARR_PTRS_CLEAN:
    case SMALL_MUT_ARR_PTRS_DIRTY:
      return true;
    default:
      return false;
  }
}

/* The header of any other may change before the runtime has read it. */
static bool has_fixed_size(unsigned type) {
  return type == ARR_WORDS || type == PAP || type == MUT_VAR_CLEAN ||
         type == MUT_VAR_DIRTY || type == TVAR ||
         (type >= MUT_ARR_PTRS_CLEAN && type <= MUT_ARR_PTRS_FROZEN_CLEAN) ||
         (type >= SMALL_MUT_ARR_PTRS_CLEAN &&
          type <= SMALL_MUT_ARR_PTRS_FROZEN_CLEAN);
}

uint64_t hcen_ghc_value_bytes(const hcen_ghc_value *value) {
  const StgInfoTable *table = value->table;
  size_t words = sizeofW(StgThunkHeader);
  if (table->type < THUNK_STATIC) {
    if (table->type < THUNK) words = sizeofW(StgHeader);
    words += table->layout.payload.ptrs + table->layout.payload.nptrs;
  } else if (has_fixed_size(table->type)) {
    words = heap_view_closureSize((StgClosure *)value->closure);
  }
  return words * sizeof(StgWord);
}

static const StgClosure *in_transaction(const StgTVar *variable) {
  const StgTSO *thread = hcen_ghc_own_registers()->rCurrentTSO;
  for (const StgTRecHeader *log = thread->trec;
       log != hcen_ghc_no_transaction(); log = log->enclosing_trec) {
    for (const StgTRecChunk *chunk = log->current_chunk;
         chunk != hcen_ghc_end_of_log(); chunk = chunk->prev_chunk) {
      for (size_t i = 0; i < chunk->next_entry_idx; i++) {
        const TRecEntry *entry = hcen_ghc_log_entry(chunk, i);
        if (entry->tvar == variable) return entry->new_value;
      }
    }
  }
  /* A transaction that is being committed puts its log there, as a lock. */
  const StgClosure *value = LOAD(variable->current_value);
  return UNTAG_CONST_CLOSURE(value)->header.info == &stg_TREC_HEADER_info
             ? NULL
             : value;
}

const StgClosure *hcen_ghc_contents(const StgClosure *cell) {
  switch (table_of(cell)->type) {
    case MUT_VAR_CLEAN:
    case MUT_VAR_DIRTY:
      return LOAD(((const StgMutVar *)cell)->var);
    case MVAR_CLEAN:
    case MVAR_DIRTY: {
      const StgClosure *value = LOAD(((const StgMVar *)cell)->value);
      return value == (const StgClosure *)END_TSO_QUEUE ? NULL : value;
    }
    case TVAR:
      return in_transaction((const StgTVar *)cell);
    default:
      return NULL;
  }
}

const StgClosure *hcen_ghc_cell_in(const StgClosure *pointer) {
  hcen_ghc_value value;
  if (!hcen_ghc_read_value(pointer, &value) ||
      (value.table->type == CONSTR_1_0 &&
       !hcen_ghc_read_value(value.children[0], &value))) {
    return NULL;
  }
  return hcen_ghc_is_cell(value.table->type) ? value.closure : NULL;
}

void hcen_ghc_list_parts(const StgClosure *whole, hcen_ghc_parts *parts) {
  parts->count = hcen_ghc_read_value(whole, parts->all);
  for (size_t next = 0; next < parts->count; next++) {
    const hcen_ghc_value *part = &parts->all[next];
    for (size_t i = 0;
         i < part->child_count && parts->count < HCEN_GHC_MOST_PARTS; i++) {
      parts->count +=
          hcen_ghc_read_value(part->children[i], &parts->all[parts->count]);
    }
  }
}

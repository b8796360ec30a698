#include "adapters/ghc/census/uncollected.h"

/* The collector gives up on selectors that are nested deeper than this. */
enum { MOST_NESTED_SELECTORS = 16, LONGEST_CHAIN = 1000 };

extern StgTSO *nonmoving_threads __attribute__((weak));
extern StgTSO *nonmoving_old_threads __attribute__((weak));
extern StgWeak *nonmoving_weak_ptr_list __attribute__((weak));
extern StgWeak *nonmoving_old_weak_ptr_list __attribute__((weak));

/* A black hole points to its value, or else to the thread that is finding it.
 */
static const StgClosure *value_of(const StgClosure *closure) {
  unsigned type = get_itbl(closure)->type;
  if (type != IND && type != IND_STATIC && type != BLACKHOLE) return NULL;
  const StgClosure *value = ((const StgInd *)closure)->indirectee;
  if (type == BLACKHOLE && GET_CLOSURE_TAG(value) == 0) {
    unsigned owner = get_itbl(value)->type;
    if (owner == TSO || owner == BLOCKING_QUEUE || owner == WHITEHOLE) {
      return NULL;
    }
  }
  return UNTAG_CONST_CLOSURE(value);
}

static const StgClosure *selected(const StgClosure *selector, unsigned depth) {
  const StgClosure *from =
      UNTAG_CONST_CLOSURE(((const StgSelector *)selector)->selectee);
  for (size_t step = 0; from && step < LONGEST_CHAIN; step++) {
    unsigned type = get_itbl(from)->type;
    if (type >= CONSTR && type <= CONSTR_NOCAF) {
      size_t field = get_itbl(selector)->layout.selector_offset;
      return UNTAG_CONST_CLOSURE(from->payload[field]);
    }
    if (type != THUNK_SELECTOR) {
      from = value_of(from);
    } else {
      from = depth < MOST_NESTED_SELECTORS ? selected(from, depth + 1) : NULL;
    }
  }
  return NULL;
}

const StgClosure *hcen_ghc_replacement(const StgClosure *closure) {
  /* A collector that marks the old generation leaves its closures as they are.
   */
  if ((RtsFlags.GcFlags.compact || RtsFlags.GcFlags.sweep) &&
      Bdescr((StgPtr)closure)->gen_no == oldest_gen->no) {
    return NULL;
  }
  bool is_selector = get_itbl(closure)->type == THUNK_SELECTOR;
  return is_selector ? selected(closure, 0) : value_of(closure);
}

/* ---- The runtime's lists ---- */

bool hcen_ghc_can_read_nonmoving_lists(void) {
  return &nonmoving_threads && &nonmoving_old_threads &&
         &nonmoving_weak_ptr_list && &nonmoving_old_weak_ptr_list;
}

/* Returns false once there is no further list. */
static bool begin_next_list(struct hcen_ghc_list_cursor *cursor, bool threads) {
  const generation *age = cursor->age;
  if (age) {
    cursor->next = threads ? (void *)age->threads : (void *)age->weak_ptr_list;
    cursor->age = age == oldest_gen ? NULL : age->to;
    return true;
  }
  if (!RtsFlags.GcFlags.useNonmoving || cursor->nonmoving_lists_read == 2) {
    return false;
  }
  bool old = cursor->nonmoving_lists_read++;
  if (threads) {
    cursor->next = old ? nonmoving_old_threads : nonmoving_threads;
  } else {
    cursor->next = old ? nonmoving_old_weak_ptr_list : nonmoving_weak_ptr_list;
  }
  return true;
}

hcen_ghc_thread_cursor hcen_ghc_first_thread(const StgTSO *resurrected) {
  return (hcen_ghc_thread_cursor){.age = g0, .next = resurrected};
}

const StgTSO *hcen_ghc_next_thread(hcen_ghc_thread_cursor *cursor) {
  while (!cursor->next || cursor->next == END_TSO_QUEUE) {
    if (!begin_next_list(cursor, true)) return NULL;
  }
  const StgTSO *thread = cursor->next;
  cursor->next = thread->global_link;
  return thread;
}

hcen_ghc_weak_cursor hcen_ghc_first_weak(void) {
  return (hcen_ghc_weak_cursor){.age = g0};
}

const StgWeak *hcen_ghc_next_weak(hcen_ghc_weak_cursor *cursor) {
  while (!cursor->next) {
    if (!begin_next_list(cursor, false)) return NULL;
  }
  const StgWeak *weak = cursor->next;
  cursor->next = weak->link;
  return weak;
}

/* ---- Weak pointers ---- */

/* The closure whose life is that of the key. */
static const StgClosure *key_of(const StgWeak *weak) {
  const StgClosure *key = UNTAG_CONST_CLOSURE(weak->key);
  while (get_itbl(key)->type != IND_STATIC && value_of(key))
    key = value_of(key);
  return key;
}

static bool was_finalized(const StgWeak *weak) {
  return weak->header.info == &stg_DEAD_WEAK_info;
}

void hcen_ghc_follow_weak_pointers(bool (*is_alive)(void *, const StgClosure *),
                                   bool (*keep)(void *, const void *),
                                   void *context) {
  const StgWeak *weak;
  for (bool found_more = true; found_more;) {
    found_more = false;
    hcen_ghc_weak_cursor cursor = hcen_ghc_first_weak();
    while ((weak = hcen_ghc_next_weak(&cursor))) {
      if (was_finalized(weak) || !is_alive(context, key_of(weak))) continue;
      found_more |= keep(context, weak->value);
      found_more |= keep(context, weak->finalizer);
    }
  }
  /* One whose key is dead keeps what its finalizers need. */
  hcen_ghc_weak_cursor cursor = hcen_ghc_first_weak();
  while ((weak = hcen_ghc_next_weak(&cursor))) {
    if (was_finalized(weak)) continue;
    if (weak->cfinalizers != &stg_NO_FINALIZER_closure)
      keep(context, weak->value);
    keep(context, weak->finalizer);
  }
}

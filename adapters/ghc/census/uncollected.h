/* What a major collection would leave of a heap that has had only a minor one.
 * A trace that follows these rules counts what a walk would count after it.
 * They are those of rts/sm/Evac.c and MarkWeak.c, and write nothing. */
#ifndef HCEN_GHC_UNCOLLECTED_H
#define HCEN_GHC_UNCOLLECTED_H

#include "adapters/ghc/runtime.h"
#include "heapcensus/record.h"

/* The closure that would take this one's place: the value of an evaluated
 * thunk, or the field that a selector waits to take. NULL if it would stay. */
const StgClosure *hcen_ghc_replacement(const StgClosure *closure);

static inline bool hcen_ghc_may_be_replaced(unsigned type) {
  return type == IND || type == BLACKHOLE || type == THUNK_SELECTOR;
}

/* Once all else is traced: gives `keep` what the weak pointers would keep.
 * `keep` traces from the pointer, and says whether it reached anything new. */
void hcen_ghc_follow_weak_pointers(bool (*is_alive)(void *, const StgClosure *),
                                   bool (*keep)(void *, const void *),
                                   void *context);

/* While the non-moving collector marks, it keeps its generation's threads and
 * weak pointers on lists of its own. Only a static runtime shows them. */
bool hcen_ghc_can_read_nonmoving_lists(void);

typedef struct hcen_ghc_list_cursor {
  const generation *age; /* The next whose list is to be read. */
  unsigned nonmoving_lists_read;
  const void *next;
} hcen_ghc_thread_cursor, hcen_ghc_weak_cursor;

/* Every thread and every weak pointer, on all of those lists, and then NULL.
 * `resurrected` is a further list, or NULL. */
hcen_ghc_thread_cursor hcen_ghc_first_thread(const StgTSO *resurrected);
const StgTSO *hcen_ghc_next_thread(hcen_ghc_thread_cursor *cursor);
hcen_ghc_weak_cursor hcen_ghc_first_weak(void);
const StgWeak *hcen_ghc_next_weak(hcen_ghc_weak_cursor *cursor);

#endif

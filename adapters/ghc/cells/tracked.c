#include "adapters/ghc/cells/tracked.h"

#include <string.h>

#include "adapters/ghc/attach/wrap.h"

/* The runtime's own, from rts/sm. A shared runtime hides them. */
extern StgClosure *isAlive(StgClosure *closure) __attribute__((weak));
extern bool nonmovingIsAlive(StgClosure *closure) __attribute__((weak));
extern bool major_gc __attribute__((weak));

enum { FIRST_CAPACITY = 64 };

hcen_ghc_tracked hcen_ghc_lists[HCEN_GHC_LIST_COUNT];
uint64_t hcen_ghc_pauses;

static hcen_allocator memory;

bool hcen_ghc_start_tracking(hcen_allocator allocator) {
  memory = allocator;
  return hcen_ghc_is_wrapped() && isAlive && nonmovingIsAlive && &major_gc &&
         hcen_ghc_heap_range;
}

static void *resize(void *block, size_t old_size, size_t new_size) {
  return memory.resize(memory.context, block, old_size, new_size);
}

void *hcen_ghc_keep(size_t size) {
  void *block = resize(NULL, 0, size);
  return block ? memset(block, 0, size) : NULL;
}

bool hcen_ghc_track(hcen_ghc_list which, hcen_ghc_entry entry) {
  hcen_ghc_tracked *list = &hcen_ghc_lists[which];
  if (list->count == list->capacity) {
    size_t capacity = list->capacity ? 2 * list->capacity : FIRST_CAPACITY;
    hcen_ghc_entry *entries = resize(
        list->entries, list->capacity * sizeof entry, capacity * sizeof entry);
    if (!entries) return false;
    list->entries = entries;
    list->capacity = capacity;
  }
  list->entries[list->count++] = entry;
  return true;
}

/* `fate` gives a closure's new address, or NULL. */
static void follow(hcen_ghc_tracked *list, bool all,
                   StgClosure *(*fate)(StgClosure *)) {
  if (all) list->old_count = 0;
  size_t kept = list->old_count;
  for (size_t i = kept; i < list->count; i++) {
    hcen_ghc_entry entry = list->entries[i];
    if (!entry.closure) continue;
    entry.closure = UNTAG_CLOSURE(fate((StgClosure *)entry.closure));
    if (!hcen_ghc_is_collected(entry.closure)) continue;
    if (kept == list->old_count &&
        Bdescr((StgPtr)entry.closure)->gen_no == oldest_gen->no) {
      list->old_count++;
    }
    list->entries[kept++] = entry;
  }
  list->count = kept;
}

static void follow_all(bool all, StgClosure *(*fate)(StgClosure *)) {
  hcen_ghc_pauses++;
  for (size_t i = 0; i < HCEN_GHC_LIST_COUNT; i++) {
    follow(&hcen_ghc_lists[i], all, fate);
  }
}

/* In each collection, once all that lives has been found. */
WRAPPED(void, gcStableNameTable, void) {
  if (memory.resize) follow_all(major_gc, isAlive);
  REAL(gcStableNameTable)();
}

/* The compacting collector then moves closures once more. */
WRAPPED(void, threadStableNameTable, void (*take)(void *, StgClosure **),
        void *context) {
  for (size_t i = 0; i < HCEN_GHC_LIST_COUNT; i++) {
    const hcen_ghc_tracked *list = &hcen_ghc_lists[i];
    for (size_t at = 0; at < list->count; at++) {
      StgClosure **closure = (StgClosure **)&list->entries[at].closure;
      if (*closure) take(context, closure);
    }
  }
  REAL(threadStableNameTable)(take, context);
}

static StgClosure *if_marked(StgClosure *closure) {
  bool is_swept = Bdescr((StgPtr)closure)->flags & BF_NONMOVING;
  return is_swept && !nonmovingIsAlive(closure) ? NULL : closure;
}

/* In the pause that ends the non-moving collector's marking. */
WRAPPED(void, nonmovingMarkDeadWeaks, void *queue, StgWeak **dead) {
  if (memory.resize) follow_all(true, if_marked);
  REAL(nonmovingMarkDeadWeaks)(queue, dead);
}

/* The slot that leads to the closure, or the empty one where it belongs. */
static uint32_t *slot_of(const hcen_ghc_tracked *list,
                         const StgClosure *closure) {
  for (size_t at = hcen_ghc_hash_address(closure);; at++) {
    uint32_t *slot = &list->slots[at & (list->slot_count - 1)];
    if (!*slot || list->entries[*slot - 1].closure == closure) return slot;
  }
}

void hcen_ghc_index_tracked(void) {
  for (size_t i = 0; i < HCEN_GHC_LIST_COUNT; i++) {
    hcen_ghc_tracked *list = &hcen_ghc_lists[i];
    if (!list->count) continue;
    list->slot_count = 4 * list->capacity;
    list->slots = hcen_ghc_keep(list->slot_count * sizeof *list->slots);
    for (uint32_t at = 0; list->slots && at < list->count; at++) {
      const hcen_ghc_entry *entry = &list->entries[at];
      /* Of the samples, only those that have no weight are looked for. */
      if (!entry->closure || (i == HCEN_GHC_SAMPLES && entry->number)) continue;
      *slot_of(list, entry->closure) = at + 1;
    }
  }
}

void hcen_ghc_drop_index(void) {
  for (size_t i = 0; i < HCEN_GHC_LIST_COUNT; i++) {
    hcen_ghc_tracked *list = &hcen_ghc_lists[i];
    if (!list->slots) continue;
    list->slots = resize(list->slots, list->slot_count * sizeof(uint32_t), 0);
  }
}

void *hcen_ghc_find_tracked(hcen_ghc_list which, const StgClosure *closure) {
  const hcen_ghc_tracked *list = &hcen_ghc_lists[which];
  uint32_t place = list->slots ? *slot_of(list, closure) : 0;
  return place ? list->entries[place - 1].owner : NULL;
}

#include "adapters/ghc/census/closures.h"

#include "adapters/ghc/census/cost_centres.h"
#include "adapters/ghc/provenance/describe.h"

static bool is_thunk(unsigned type) {
  return (type >= THUNK && type <= THUNK_SELECTOR) || type == AP ||
         type == AP_STACK;
}

/* Types that a later GHC adds are asked for their size each time. */
static bool has_fixed_size(unsigned type) {
  switch (type) {
    case BLACKHOLE:
    case BLOCKING_QUEUE:
    case MUT_PRIM:
    case MUT_VAR_CLEAN:
    case MUT_VAR_DIRTY:
    case MVAR_CLEAN:
    case MVAR_DIRTY:
    case PRIM:
    case TREC_CHUNK:
    case TSO:
    case TVAR:
    case WEAK:
      return true;
    default: /* Constructors, functions and thunks. */
      return type >= CONSTR && type <= THUNK_SELECTOR;
  }
}

static bool is_wanted(const hcen_ghc_counter *counter, uint64_t identity) {
  return !counter->thunks_only || is_thunk(hcen_ghc_info_table(identity)->type);
}

static bool is_stray(const hcen_ghc_counter *counter, StgWord word) {
  StgWord start = (StgWord)counter->heap_extent.start;
  StgWord length = (StgWord)counter->heap_extent.end - start;
  return word == 0 || word - start < length || word == (StgWord)END_TSO_QUEUE;
}

/* Waking a thread overwrites its queue entry or its message with a shorter
 * indirection or null message (rts/RaiseAsync.c). The fields that are left over
 * point into the heap or end a queue, as no header does. Only the exception of
 * a throwTo message, after its two threads, may point anywhere. */
static size_t count_stray_words(hcen_ghc_counter *counter, StgPtr closure,
                                size_t words) {
  size_t room = (size_t)(Bdescr(closure)->free - closure);
  size_t end = words;
  while (end < room && is_stray(counter, closure[end])) end++;
  if (*closure == (StgWord)&stg_MSG_NULL_info && end < room &&
      end == offsetof(MessageThrowTo, exception) / sizeof(StgWord)) {
    end++;
  }
  if (end > words) counter->met_stray_words = true;
  return end - words;
}

static size_t closure_size(void *context, const void *object, uint64_t identity,
                           unsigned *traits) {
  hcen_ghc_counter *counter = context;
  unsigned type = hcen_ghc_info_table(identity)->type;
  if (!has_fixed_size(type)) *traits |= HCEN_SIZE_VARIES;
  if (!is_wanted(counter, identity)) *traits |= HCEN_NOT_COUNTED;
  /* The inline closure_sizeW would depend on THREADED_RTS. */
  size_t words = heap_view_closureSize((StgClosure *)object);
  if (counter->heap_extent.start &&
      (type == IND || identity == (uintptr_t)&stg_MSG_NULL_info)) {
    *traits |= HCEN_SIZE_VARIES;
    words += count_stray_words(counter, (StgPtr)object, words);
  }
  return words * sizeof(StgWord);
}

#if defined(PROFILING)

static void add_row(hcen_census *census, uint64_t identity,
                    const CostCentreStack *stack, uint64_t bytes,
                    uint64_t objects) {
  uint64_t keys[] = {identity, hcen_ghc_stack_path(stack).key};
  uint64_t values[] = {bytes, objects};
  hcen_add_row(census, keys, values);
}

/* -hc leaves out the header words that profiling adds, so they have a bucket
 * of their own. */
static void add_without_header(hcen_census *census, const StgClosure *closure,
                               uint64_t bytes) {
  add_row(census, (uintptr_t)closure->header.info, closure->header.prof.ccs,
          bytes - sizeof(StgProfHeader), 1);
}

static void add_headers(hcen_census *census, uint64_t count) {
  if (count == 0) return;
  add_row(census, HCEN_GHC_PROFILING_HEADERS, CCS_OVERHEAD,
          count * sizeof(StgProfHeader), 0);
}

static void add_closure(hcen_census *census, const StgClosure *closure,
                        uint64_t bytes) {
  add_without_header(census, closure, bytes);
  add_headers(census, 1);
}

/* A profiled runtime zeroes the padding that aligns a pinned array. */
static void add_pinned(hcen_census *census, const bdescr *group,
                       uint64_t bytes) {
  StgPtr first = group->start;
  while (first < group->free && *first == 0) first++;
  if (first < group->free && *first == (StgWord)&stg_ARR_WORDS_info &&
      arr_words_sizeW((StgArrBytes *)first) * sizeof(StgWord) >=
          LARGE_OBJECT_THRESHOLD) {
    add_closure(census, (const StgClosure *)first, bytes);
  } else {
    add_row(census, (uintptr_t)&stg_ARR_WORDS_info, CCS_PINNED, bytes, 1);
  }
}

void hcen_ghc_count_blocks(hcen_ghc_counter *counter, const hcen_block *blocks,
                           size_t count) {
  uint64_t counted = 0;
  for (size_t i = 0; i < count; i++) {
    for (const char *at = blocks[i].start; at < (const char *)blocks[i].end;) {
      const StgClosure *closure = (const StgClosure *)at;
      unsigned traits = 0;
      size_t bytes =
          closure_size(counter, at, (uintptr_t)closure->header.info, &traits);
      if (!(traits & HCEN_NOT_COUNTED)) {
        add_without_header(counter->census, closure, bytes);
        counted++;
      }
      at += bytes;
    }
  }
  add_headers(counter->census, counted);
}

#else

static void add_closure(hcen_census *census, const StgClosure *closure,
                        uint64_t bytes) {
  hcen_add(census, (uintptr_t)closure->header.info, bytes);
}

/* Nothing tells the live arrays of a pinned block from the dead ones, or from
 * padding, so the block is one object. */
static void add_pinned(hcen_census *census, const bdescr *group,
                       uint64_t bytes) {
  (void)group;
  hcen_add(census, (uintptr_t)&stg_ARR_WORDS_info, bytes);
}

void hcen_ghc_count_blocks(hcen_ghc_counter *counter, const hcen_block *blocks,
                           size_t count) {
  hcen_layout layout = {
      .size = sizeof layout, .size_of = closure_size, .context = counter};
  hcen_add_blocks(counter->census, &layout, blocks, count);
}

#endif

/* Only the first closure is real: a shrunk array leaves debris behind it. */
static void count_large_object(hcen_ghc_counter *counter, const bdescr *group) {
  /* Allocated since the collection, for finalizers, and not in its figures. */
  if (!(group->flags & BF_EVACUATED)) return;
  uint64_t bytes = (uint64_t)(group->free - group->start) * sizeof(StgWord);
  const StgClosure *closure = (const StgClosure *)group->start;
  if (group->flags & BF_PINNED) {
    if (!counter->thunks_only) add_pinned(counter->census, group, bytes);
  } else if (is_wanted(counter, (uintptr_t)closure->header.info)) {
    add_closure(counter->census, closure, bytes);
  }
}

static void count_compact_region(hcen_ghc_counter *counter,
                                 const bdescr *first) {
  if (counter->thunks_only) return;
  const StgCompactNFData *region =
      ((const StgCompactNFDataBlock *)first->start)->owner;
  add_closure(counter->census, (const StgClosure *)region,
              region->totalW * sizeof(StgWord));
}

void hcen_ghc_count_unmoving(hcen_ghc_counter *counter) {
  for (const generation *gen = g0;; gen = gen->to) {
    for (const bdescr *at = gen->large_objects; at; at = at->link) {
      count_large_object(counter, at);
    }
    for (const bdescr *at = gen->compact_objects; at; at = at->link) {
      count_compact_region(counter, at);
    }
    if (gen == oldest_gen) return;
  }
}

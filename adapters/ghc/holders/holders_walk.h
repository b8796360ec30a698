/* What the parts of the holder trace share. The layouts followed here are those
 * of the collector's own scavenger, rts/sm/Scav.c. */
#ifndef HCEN_GHC_HOLDERS_WALK_H
#define HCEN_GHC_HOLDERS_WALK_H

#include "adapters/ghc/cells/cells.h"
#include "adapters/ghc/holders/holders_set.h"
#include "adapters/ghc/memory/waste.h"
#include "adapters/ghc/provenance/places.h"
#include "adapters/ghc/sampling/labels.h"

/* Links of a chain that have no info table, or have two. */
typedef enum hcen_ghc_label {
  HCEN_GHC_THREAD,
  HCEN_GHC_STABLE_POINTER,
  HCEN_GHC_WEAK_POINTER,
  HCEN_GHC_IOREF,
  HCEN_GHC_MVAR,
  HCEN_GHC_TVAR,
  HCEN_GHC_LABEL_COUNT
} hcen_ghc_label;

enum {
  HCEN_GHC_CHILD_BATCH = 64,
  HCEN_GHC_CACHED_FRAMES = 251,
  HCEN_GHC_CACHED_TABLES = 509,
  HCEN_GHC_CACHED_THREADS = 31,
  HCEN_GHC_MOST_BUSY_CELLS = 16,
  HCEN_GHC_MOST_BRIDGES = 128
};

typedef struct hcen_ghc_walk {
  hcen_trace *trace;
  hcen_recorder *recorder;
  bool uncollected, keeps_chains;
  /* These three are NULL in a second pass, and where they are not due. */
  hcen_ghc_waste *waste;
  hcen_census *thread_rows, *write_rows;
  /* Outside these addresses a closure is static: part of the program's image,
   * and no part of the census. */
  uintptr_t heap_start;
  uintptr_t heap_size;
  hcen_ghc_set statics;
  const StgStack *traced_stack; /* All of its frames have had their turn. */
  const void *last_code; /* The info table whose SRT was last followed. */
  hcen_ghc_set live_pinned_blocks;
  hcen_ghc_set counted_wholes; /* Pinned blocks and compact regions. */
  /* Recent answers of hcen_ghc_locate_code. */
  struct {
    uint64_t code;
    uint64_t located;
  } frames[HCEN_GHC_CACHED_FRAMES];
  struct {
    const StgInfoTable *table;
    hcen_ghc_site *fields;
  } tables[HCEN_GHC_CACHED_TABLES];
  struct hcen_ghc_known_thread {
    const hcen_ghc_site *fork;
    hcen_ghc_label_text label;
    uint64_t identity;
  } threads[HCEN_GHC_CACHED_THREADS];
  struct hcen_ghc_known_state {
    const char *text;
    const hcen_ghc_cell_name *cell;
    uint64_t place, identity;
  } states[HCEN_GHC_CACHED_THREADS];
  const void *children[HCEN_GHC_CHILD_BATCH];
  size_t child_count;
  uint64_t root; /* If set, the children start a new chain with this. */
  /* Whether the children are first offered to hcen_ghc_add_variable. */
  bool names_variables, is_elder;
  uint64_t search_steps; /* That are left to it. */
  /* The cells whose values a thread has taken, or is evaluating. */
  const hcen_ghc_cell_name *busy_cells[HCEN_GHC_MOST_BUSY_CELLS];
  size_t busy_count;
  /* Stand-ins for a record that was taken apart, each with one field. */
  struct hcen_ghc_bridge {
    const StgInfoTable *header;
    uint64_t field;
    const StgClosure *value;
  } bridges[HCEN_GHC_MOST_BRIDGES];
  size_t bridge_count;
} hcen_ghc_walk;

/* ---- holders_names.c ---- */

uint64_t hcen_ghc_label_identity(hcen_ghc_label label);

/* The identity in the series "heap", where a stack's frames are the stack. */
uint64_t hcen_ghc_whole_identity(void *context, uint64_t identity);

/* Whether an identity belongs in a chain: the user's own code or data. */
bool hcen_ghc_is_holder(void *context, uint64_t identity);

/* hcen_ghc_fields_of, remembered. */
hcen_ghc_site *hcen_ghc_known_fields(hcen_ghc_walk *walk,
                                     const StgInfoTable *table);

/* ---- holders_variables.c ---- */

void hcen_ghc_find_busy_cells(hcen_ghc_walk *walk);

/* Makes what a stack frame points to a root under the name of its field or
 * variable, if that is known. */
bool hcen_ghc_add_variable(hcen_ghc_walk *walk, const StgClosure *closure);

/* False if the object is none of the walk's bridges. */
bool hcen_ghc_visit_bridge(hcen_ghc_walk *walk, const void *object);

/* ---- holders_threads.c ---- */

/* Zero unless it has a label, or a probe saw it start. */
uint64_t hcen_ghc_name_of_thread(hcen_ghc_walk *walk, const StgTSO *thread);

/* The three turns that each thread has as a root. */
void hcen_ghc_add_thread(hcen_ghc_walk *walk, const StgTSO *thread);
void hcen_ghc_add_thread_stack(hcen_ghc_walk *walk, const StgTSO *thread);
void hcen_ghc_add_thread_fields(hcen_ghc_walk *walk, const StgTSO *thread);

hcen_series *hcen_ghc_declare_threads(hcen_recorder *recorder,
                                      hcen_domain *domain);

/* ---- holders_closures.c ---- */

/* The trace's `visit`; `context` is the walk. */
void hcen_ghc_visit(void *context, hcen_trace *trace, const void *object,
                    uint32_t position);

/* The trace's `shape_of`. */
bool hcen_ghc_shape_of(void *context, const void *object, hcen_shape *shape);

/* Notes a static closure, to be followed once the trace's queue is empty. */
void hcen_ghc_reach_static(hcen_ghc_walk *walk, const StgClosure *closure);

/* Notes the static closures that the code of a function, thunk or frame uses.
 */
void hcen_ghc_reach_code(hcen_ghc_walk *walk, const StgInfoTable *table);

/* Gives each pointer of the thread that is not its stack to `take`. */
void hcen_ghc_thread_fields(hcen_ghc_walk *walk, const StgTSO *thread,
                            void (*take)(hcen_ghc_walk *, const void *));

/* ---- holders_stack.c ---- */

/* Names the children among the first `count` arguments of a function. */
void hcen_ghc_reach_arguments(hcen_ghc_walk *walk, const StgClosure *function,
                              StgClosure *const *arguments, size_t count);

/* Names the children of frames that are counted with the closure they are in.
 */
void hcen_ghc_reach_frames(hcen_ghc_walk *walk, const StgWord *first,
                           size_t words);

/* Counts each frame of a stack chunk under its return address, and the rest of
 * the chunk's `bytes` under the chunk, and names the children. */
void hcen_ghc_visit_stack(hcen_ghc_walk *walk, const StgStack *stack,
                          uint64_t bytes);

/* Traces what a thread's oldest frames hold, one frame after another, and then
 * queues its stack. Those frames will outlive the newer ones, which may only be
 * passing through the same data. Chains start at the thread's `name` if it has
 * one. Returns where in the user's code it waits or its deep recursion began,
 * or zero. */
uint64_t hcen_ghc_add_stack(hcen_ghc_walk *walk, const StgStack *stack,
                            uint64_t name);

/* Notes only the static closures that a stack chunk's code uses. */
void hcen_ghc_reach_stack_code(hcen_ghc_walk *walk, const StgStack *stack);

/* ---- Counting, and naming children ---- */

static inline const StgClosure *hcen_ghc_untagged(const void *pointer) {
  return (const StgClosure *)((uintptr_t)pointer & ~(uintptr_t)TAG_MASK);
}

static inline bool hcen_ghc_in_heap(const hcen_ghc_walk *walk,
                                    const void *address) {
  return (uintptr_t)address - walk->heap_start < walk->heap_size;
}

static inline bool hcen_ghc_has_ended(const StgTSO *thread) {
  return thread->what_next == ThreadComplete ||
         thread->what_next == ThreadKilled;
}

static inline void hcen_ghc_count(hcen_ghc_walk *walk, uint64_t identity,
                                  uint64_t bytes, uint64_t objects) {
  hcen_trace_count(walk->trace, identity, bytes, objects);
}

/* Children wait in a batch, which must be handed over before the next count. */
static inline void hcen_ghc_hand_over(hcen_ghc_walk *walk) {
  if (walk->child_count == 0) return;
  if (walk->root) {
    for (size_t i = 0; i < walk->child_count; i++) {
      if (!walk->names_variables ||
          !hcen_ghc_add_variable(walk, walk->children[i])) {
        hcen_trace_root(walk->trace, walk->root, walk->children[i]);
      }
    }
  } else {
    hcen_trace_children(walk->trace, walk->children, walk->child_count);
  }
  walk->child_count = 0;
}

static inline void hcen_ghc_reach(hcen_ghc_walk *walk, const void *pointer) {
  const StgClosure *child = hcen_ghc_untagged(pointer);
  if (hcen_ghc_in_heap(walk, child)) {
    walk->children[walk->child_count++] = child;
    if (walk->child_count == HCEN_GHC_CHILD_BATCH) hcen_ghc_hand_over(walk);
  } else if (child) {
    hcen_ghc_reach_static(walk, child);
  }
}

#endif

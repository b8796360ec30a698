/* What the parts of a trace share. trace.c begins and ends it and keeps the
 * tallies, trace_depth.c and trace_breadth.c are the two orders of walking,
 * trace_shapes.c reads objects for the first of them, and trace_series.c turns
 * the result into rows. */
#ifndef HCEN_RECORD_TRACE_PARTS_H
#define HCEN_RECORD_TRACE_PARTS_H

#include "lib/count/marks.h"
#include "lib/count/sharing.h"
#include "lib/record/census.h"
#include "lib/record/survivors.h"

enum {
  /* Objects wait this many turns between prefetch and visit. It also lets a
   * list's elements be visited as the list is, so that they do not pile up. */
  HCEN_TRACE_WINDOW = 32,
  HCEN_TRACE_BATCH = HCEN_TRACE_WINDOW / 2, /* Objects that are read at once. */
  HCEN_RECENT_TALLY_BITS = 11
};

typedef struct hcen_tally {
  uint64_t chain, identity; /* The key of an entry in `tallies`. */
  uint64_t bytes, objects;
  uint64_t child_chain;
} hcen_tally;

typedef struct hcen_trace_task {
  const void *object;
  /* The company above HCEN_TASK_APART above the chain. As several fields they
   * would be stored apart and loaded together, which stalls. */
  uint64_t state;
} hcen_trace_task;

#define HCEN_TASK_APART (UINT32_C(1) << 31)

typedef struct hcen_depth_walk {
  hcen_trace_task *tasks; /* A stack. */
  size_t task_count, task_capacity;
  size_t floor; /* The tasks up to here wait for the last of `resumptions`. */
  struct hcen_resumption *resumptions;
  size_t resumption_count, resumption_capacity;
  size_t entered, left; /* Tasks, into and out of the window. */
  hcen_trace_task window[HCEN_TRACE_WINDOW];
  const void *visited;
  const hcen_tally *last_tally;
  hcen_company company; /* In the second pass, of the object in `visit`. */
} hcen_depth_walk;

typedef struct hcen_shape_reader {
  hcen_shapes host;
  uintptr_t heap_start, heap_size;
  struct hcen_shape_cache *cache; /* NULL if every object is visited. */
  void *storage;
} hcen_shape_reader;

typedef struct hcen_breadth_walk {
  struct hcen_node_record **chunks;
  size_t chunk_capacity;
  hcen_node last, visited;
  hcen_node settled; /* Later ones may still be given a better chain. */
  struct hcen_rival *rivals;
  size_t rival_count, rival_capacity;
  hcen_address_index index;
  uint32_t resume_position;
  bool has_left_the_roots;
} hcen_breadth_walk;

struct hcen_trace {
  hcen_trace_config config;
  hcen_census *census;
  hcen_chain chain;       /* Of the object in `visit`. */
  hcen_chain child_chain; /* Of the children that it names next. */
  /* The walk is depth first, and in its first pass. */
  bool is_plain;
  bool notes_crossings; /* It is plain, and measures sharing. */
  bool incomplete;
  bool has_rows;
  hcen_depth_walk depth;
  hcen_shape_reader shapes;
  hcen_breadth_walk breadth;

  /* Apart, so that many chains cannot keep us from reaching every object. */
  hcen_budget reach_budget, detail_budget, sharing_budget;
  hcen_map tallies;
  /* By a cheap hash, the tally that was last found there, or else `spill`. */
  hcen_tally *recent_tallies[1 << HCEN_RECENT_TALLY_BITS];
  hcen_tally spill; /* For what finds no room. No chain is equal to its own. */
  hcen_map holder_answers;
  hcen_chains chains;
  hcen_marks marks;
  hcen_sharing sharing;
};

/* Never NULL. Tallies move when one is added. */
hcen_tally *hcen_trace_find_tally(hcen_trace *trace, hcen_chain chain,
                                  uint64_t identity, hcen_tally **recent);

static HCEN_ALWAYS_INLINE hcen_tally **hcen_trace_recent_tally(
    hcen_trace *trace, hcen_chain chain, uint64_t identity) {
  return &trace->recent_tallies[(identity + chain) * HCEN_GOLDEN_MULTIPLIER >>
                                (64 - HCEN_RECENT_TALLY_BITS)];
}

static HCEN_ALWAYS_INLINE hcen_tally *hcen_trace_tally(hcen_trace *trace,
                                                       hcen_chain chain,
                                                       uint64_t identity) {
  hcen_tally **recent = hcen_trace_recent_tally(trace, chain, identity);
  return HCEN_LIKELY((*recent)->chain == chain &&
                     (*recent)->identity == identity)
             ? *recent
             : hcen_trace_find_tally(trace, chain, identity, recent);
}

static HCEN_ALWAYS_INLINE bool hcen_trace_may_follow(const hcen_trace *trace,
                                                     const void *block) {
  const hcen_survivors *survivors = trace->config.survivors;
  return survivors && hcen_survivors_may_follow(survivors, block);
}

/* ---- trace_depth.c ---- */

/* `state` is that of the object's task, should it be new. */
void hcen_depth_reach(hcen_trace *trace, uint64_t state, const void *object);
bool hcen_depth_grow(hcen_trace *trace);
void hcen_depth_run(hcen_trace *trace);
void hcen_depth_free(hcen_trace *trace);

/* For an object that had been reached, if the trace measures sharing. */
static HCEN_ALWAYS_INLINE void hcen_depth_reach_again(hcen_trace *trace,
                                                      hcen_chain chain,
                                                      const void *object) {
  hcen_crossings *crossings = &trace->sharing.crossings;
  if (hcen_crossing_is_news(crossings, object, chain)) {
    hcen_crossings_add(crossings, object, chain);
  }
}

/* In the second pass, gives a task its object's own company. False if the
 * object need not be shown. */
static HCEN_ALWAYS_INLINE bool hcen_depth_enter(hcen_trace *trace,
                                                hcen_trace_task *task) {
  hcen_chain chain = (hcen_chain)task->state & ~HCEN_TASK_APART;
  uint64_t company = hcen_sharing_enter(
      &trace->sharing, (hcen_company)(task->state >> 32), task->object, chain);
  task->state = company << 32 | (uint32_t)task->state;
  return company || !hcen_sharing_has_joined_all(&trace->sharing);
}

/* ---- trace_shapes.c ---- */

void hcen_shapes_begin(hcen_trace *trace, const hcen_shapes *shapes);
/* Takes a batch out of the window. Those that are for `visit` go to `unread`,
 * and their number is returned. */
size_t hcen_shapes_read(hcen_trace *trace, hcen_trace_task *unread);
/* Adds what has been read to the tallies. */
void hcen_shapes_settle(hcen_trace *trace);
void hcen_shapes_forget(hcen_trace *trace);
void hcen_shapes_free(hcen_trace *trace);

/* ---- trace_breadth.c ---- */

/* `from` is the node that holds the object, or zero. */
hcen_node hcen_breadth_reach(hcen_trace *trace, hcen_node from,
                             hcen_chain chain, const void *object);
void hcen_breadth_run(hcen_trace *trace);
hcen_chain hcen_breadth_chain(const hcen_trace *trace, hcen_node node);
/* NULL if the node was not counted. */
const hcen_tally *hcen_breadth_tally(const hcen_trace *trace, hcen_node node);
void hcen_breadth_measure_sharing(hcen_trace *trace);
void hcen_breadth_free(hcen_trace *trace);

/* ---- trace_series.c ---- */

hcen_path hcen_trace_chain_path(hcen_trace *trace, hcen_chain chain);
void hcen_trace_add_holder_rows(hcen_trace *trace);
void hcen_trace_add_shared_rows(hcen_trace *trace);
void hcen_trace_mark_gaps(hcen_trace *trace);

#endif

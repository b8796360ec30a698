/* The depth-first walk, which keeps one bit for each object, and the calls that
 * `visit` makes. Those are hot: what is unusual leaves them by one branch. */
#include <string.h>

#include "lib/record/trace_parts.h"

/* A further visit of an object. */
typedef struct hcen_resumption {
  hcen_trace_task task;
  size_t outer_floor;
  uint32_t position;
} hcen_resumption;

/* ---- Reaching ---- */

bool hcen_depth_grow(hcen_trace *trace) {
  hcen_depth_walk *walk = &trace->depth;
  hcen_trace_task *tasks = hcen_budget_double(
      &trace->reach_budget, walk->tasks, &walk->task_capacity, sizeof *tasks);
  if (tasks) walk->tasks = tasks;
  return tasks != NULL;
}

void hcen_depth_free(hcen_trace *trace) {
  hcen_depth_walk *walk = &trace->depth;
  hcen_budget_give(&trace->reach_budget, walk->tasks, walk->task_capacity,
                   sizeof *walk->tasks);
  hcen_budget_give(&trace->reach_budget, walk->resumptions,
                   walk->resumption_capacity, sizeof *walk->resumptions);
}

static HCEN_ALWAYS_INLINE uint64_t task_state(hcen_company company,
                                              hcen_chain chain) {
  return (uint64_t)company << 32 | chain;
}

/* The object has just been marked. */
static void push_task(hcen_trace *trace, const void *object, uint64_t state) {
  hcen_depth_walk *walk = &trace->depth;
  if (walk->task_count == walk->task_capacity && !hcen_depth_grow(trace)) {
    trace->incomplete = true;
    return;
  }
  if (hcen_marks_is_apart(&trace->marks, object)) state |= HCEN_TASK_APART;
  walk->tasks[walk->task_count++] = (hcen_trace_task){object, state};
}

HCEN_NOINLINE void hcen_depth_reach(hcen_trace *trace, uint64_t state,
                                    const void *object) {
  switch (hcen_marks_set(&trace->marks, object)) {
    case HCEN_MARK_NEW:
      push_task(trace, object, state);
      break;
    case HCEN_MARK_SEEN:
      if (trace->notes_crossings) {
        hcen_depth_reach_again(trace, (hcen_chain)state, object);
      }
      break;
    case HCEN_MARK_NO_ROOM:
      trace->incomplete = true;
      break;
  }
}

/* Claims and queues a new object, if that needs no call. */
static HCEN_ALWAYS_INLINE bool reach_quickly(hcen_trace *trace, uint64_t state,
                                             const void *object) {
  hcen_depth_walk *walk = &trace->depth;
  uint64_t *word = NULL, bit = 0;
  size_t count = walk->task_count;
  if (HCEN_UNLIKELY(
          !hcen_marks_quick_word(&trace->marks, object, &word, &bit) ||
          count == walk->task_capacity)) {
    return false;
  }
  if (*word & bit) return !trace->notes_crossings;
  *word |= bit;
  walk->tasks[count] = (hcen_trace_task){object, state};
  walk->task_count = count + 1;
  return true;
}

static HCEN_NOINLINE void reach_slowly(hcen_trace *trace, uint64_t state,
                                       const void *const *children,
                                       size_t count) {
  for (size_t i = 0; i < count; i++) {
    if (!children[i]) continue;
    if (trace->config.breadth_first) {
      hcen_breadth_reach(trace, trace->breadth.visited, (hcen_chain)state,
                         children[i]);
    } else {
      hcen_depth_reach(trace, state, children[i]);
    }
  }
}

/* A breadth-first trace has no room for tasks, and so is never quick. */
static HCEN_ALWAYS_INLINE void reach_children(hcen_trace *trace,
                                              hcen_chain chain,
                                              const void *const *children,
                                              size_t count) {
  uint64_t state = task_state(trace->depth.company, chain);
  size_t done = 0;
  while (done < count &&
         (!children[done] || reach_quickly(trace, state, children[done]))) {
    done++;
  }
  if (done < count) reach_slowly(trace, state, children + done, count - done);
}

void hcen_trace_children(hcen_trace *trace, const void *const *children,
                         size_t count) {
  if (trace) reach_children(trace, trace->child_chain, children, count);
}

void hcen_trace_edge(hcen_trace *trace, uint64_t edge, const void *child) {
  if (!trace || !child) return;
  hcen_chain chain = trace->child_chain;
  if (edge) chain = hcen_chains_extend(&trace->chains, chain, edge);
  reach_children(trace, chain, &child, 1);
}

/* ---- Counting ---- */

static HCEN_ALWAYS_INLINE void add_to_tally(hcen_trace *trace,
                                            hcen_tally *tally, uint64_t bytes,
                                            uint64_t objects) {
  tally->bytes += bytes;
  tally->objects += objects;
  trace->child_chain = (hcen_chain)tally->child_chain;
  trace->depth.last_tally = tally;
}

static HCEN_NOINLINE void count_slowly(hcen_trace *trace, uint64_t identity,
                                       uint64_t bytes, uint64_t objects) {
  if (trace->config.breadth_first) {
    hcen_trace_count_node(trace, trace->breadth.visited, identity, bytes,
                          objects);
    return;
  }
  if (trace->depth.company) {
    hcen_sharing_count(&trace->sharing, trace->depth.company, bytes, objects);
  }
  add_to_tally(trace, hcen_trace_tally(trace, trace->chain, identity),
               trace->is_plain ? bytes : 0, trace->is_plain ? objects : 0);
}

void hcen_trace_count(hcen_trace *trace, uint64_t identity, uint64_t bytes,
                      uint64_t objects) {
  if (!trace) return;
  hcen_tally *tally = *hcen_trace_recent_tally(trace, trace->chain, identity);
  if (HCEN_LIKELY(trace->is_plain && tally->chain == trace->chain &&
                  tally->identity == identity)) {
    add_to_tally(trace, tally, bytes, objects);
  } else {
    count_slowly(trace, identity, bytes, objects);
  }
}

/* ---- Visiting ---- */

void hcen_trace_resume(hcen_trace *trace, uint32_t position) {
  if (!trace) return;
  if (trace->config.breadth_first) {
    trace->breadth.resume_position = position;
    return;
  }
  hcen_depth_walk *walk = &trace->depth;
  if (walk->resumption_count == walk->resumption_capacity) {
    hcen_resumption *grown =
        hcen_budget_double(&trace->reach_budget, walk->resumptions,
                           &walk->resumption_capacity, sizeof *grown);
    if (!grown) {
      trace->incomplete = true;
      return;
    }
    walk->resumptions = grown;
  }
  walk->resumptions[walk->resumption_count++] = (hcen_resumption){
      .task = {walk->visited, task_state(walk->company, trace->chain)},
      .outer_floor = walk->floor,
      .position = position};
  walk->floor = walk->task_count;
}

static HCEN_ALWAYS_INLINE void visit_task(hcen_trace *trace, const void *object,
                                          uint64_t state, uint32_t position) {
  hcen_depth_walk *walk = &trace->depth;
  walk->company = (hcen_company)(state >> 32);
  walk->visited = object;
  trace->chain = trace->child_chain = (hcen_chain)state & ~HCEN_TASK_APART;
  trace->config.visit(trace->config.context, trace, object, position);
  if (hcen_trace_may_follow(trace, object)) hcen_trace_block(trace, 0, object);
}

static HCEN_NOINLINE void resume_visit(hcen_trace *trace) {
  hcen_depth_walk *walk = &trace->depth;
  hcen_resumption next = walk->resumptions[--walk->resumption_count];
  walk->floor = next.outer_floor;
  visit_task(trace, next.task.object, next.task.state, next.position);
}

static HCEN_ALWAYS_INLINE void fill_window(hcen_depth_walk *walk) {
  size_t count = walk->task_count, entered = walk->entered;
  size_t room = HCEN_TRACE_WINDOW - (entered - walk->left);
  size_t rest = count - walk->floor > room ? count - room : walk->floor;
  const hcen_trace_task *tasks = walk->tasks;
  while (count > rest) {
    const hcen_trace_task *task = &tasks[--count];
    HCEN_PREFETCH(task->object);
    /* A small object often ends in the next cache line. */
    HCEN_PREFETCH((const void *)((uintptr_t)task->object + 31));
    hcen_trace_task *place = &walk->window[entered++ % HCEN_TRACE_WINDOW];
    place->object = task->object;
    place->state = task->state;
  }
  walk->task_count = count;
  walk->entered = entered;
}

static HCEN_ALWAYS_INLINE void take_batch(hcen_trace *trace) {
  hcen_trace_task unread[HCEN_TRACE_BATCH];
  size_t count = hcen_shapes_read(trace, unread);
  for (size_t i = 0; i < count; i++) {
    visit_task(trace, unread[i].object, unread[i].state, 0);
  }
}

static HCEN_ALWAYS_INLINE void take_one(hcen_trace *trace) {
  hcen_depth_walk *walk = &trace->depth;
  hcen_trace_task *task = &walk->window[walk->left++ % HCEN_TRACE_WINDOW];
  if (trace->is_plain || hcen_depth_enter(trace, task)) {
    visit_task(trace, task->object, task->state, 0);
  }
}

void hcen_depth_run(hcen_trace *trace) {
  hcen_depth_walk *walk = &trace->depth;
  for (;;) {
    fill_window(walk);
    size_t waiting = walk->entered - walk->left;
    if (HCEN_UNLIKELY(walk->resumption_count) && waiting < HCEN_TRACE_WINDOW) {
      resume_visit(trace);
    } else if (waiting == 0) {
      break;
    } else if (trace->shapes.cache) {
      take_batch(trace);
    } else {
      take_one(trace);
    }
  }
  walk->company = 0;
  /* Batches end at the window's end, and must in the same places next pass. */
  walk->entered = walk->left = 0;
}

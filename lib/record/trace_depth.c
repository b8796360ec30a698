/* The depth-first walk, which keeps one bit for each object, and the calls that
 * `visit` makes. Those are the hot loop: what is not a first depth-first pass
 * leaves it by one branch. */
#include <string.h>

#include "lib/record/trace_parts.h"

static HCEN_NOINLINE bool grow_tasks(hcen_trace *trace) {
  hcen_depth_walk *walk = &trace->depth;
  /* The companies lie behind the tasks, and are touched only if needed. */
  size_t item_size = sizeof *walk->tasks + sizeof *walk->companies;
  size_t capacity = walk->task_capacity ? 2 * walk->task_capacity : 8;
  hcen_trace_task *tasks =
      hcen_budget_take(&trace->reach_budget, capacity, item_size);
  if (!tasks) {
    trace->incomplete = true;
    return false;
  }
  hcen_company *companies = (hcen_company *)(tasks + capacity);
  if (walk->tasks) {
    memcpy(tasks, walk->tasks, walk->task_count * sizeof *tasks);
    memcpy(companies, walk->companies, walk->task_count * sizeof *companies);
  }
  hcen_depth_free(trace);
  walk->tasks = tasks;
  walk->companies = companies;
  walk->task_capacity = capacity;
  return true;
}

void hcen_depth_free(hcen_trace *trace) {
  hcen_depth_walk *walk = &trace->depth;
  hcen_budget_give(&trace->reach_budget, walk->tasks, walk->task_capacity,
                   sizeof *walk->tasks + sizeof *walk->companies);
}

static void push_task(hcen_trace *trace, const void *object, uint64_t state) {
  hcen_depth_walk *walk = &trace->depth;
  if (walk->task_count == walk->task_capacity && !grow_tasks(trace)) return;
  walk->companies[walk->task_count] = walk->company;
  walk->tasks[walk->task_count++] = (hcen_trace_task){object, state};
}

HCEN_NOINLINE void hcen_depth_reach(hcen_trace *trace, hcen_chain chain,
                                    const void *object) {
  hcen_crossings *crossings = &trace->sharing.crossings;
  switch (hcen_marks_set(&trace->marks, object)) {
    case HCEN_MARK_NEW:
      push_task(trace, object, chain);
      break;
    case HCEN_MARK_SEEN:
      if (trace->config.shared && trace->is_plain &&
          hcen_crossing_is_news(crossings, object, chain)) {
        hcen_crossings_add(crossings, object, chain);
      }
      break;
    case HCEN_MARK_NO_ROOM:
      trace->incomplete = true;
      break;
  }
}

/* Claims and queues a new object, if that needs no call. */
static HCEN_ALWAYS_INLINE bool reach_quickly(hcen_trace *trace,
                                             hcen_chain chain,
                                             const void *object) {
  hcen_depth_walk *walk = &trace->depth;
  uint64_t bit = 0;
  uint64_t *word = hcen_marks_recent_word(&trace->marks, object, &bit);
  size_t count = walk->task_count;
  if (HCEN_UNLIKELY(!word || count == walk->task_capacity)) return false;
  if (*word & bit) return !trace->config.shared;
  *word |= bit;
  walk->tasks[count] = (hcen_trace_task){object, chain};
  walk->task_count = count + 1;
  return true;
}

static HCEN_NOINLINE void reach_slowly(hcen_trace *trace, hcen_chain chain,
                                       const void *const *children,
                                       size_t count) {
  for (size_t i = 0; i < count; i++) {
    if (!children[i]) continue;
    if (trace->config.breadth_first) {
      hcen_breadth_reach(trace, trace->breadth.visited, chain, children[i]);
    } else {
      hcen_depth_reach(trace, chain, children[i]);
    }
  }
}

static HCEN_ALWAYS_INLINE void reach_children(hcen_trace *trace,
                                              hcen_chain chain,
                                              const void *const *children,
                                              size_t count) {
  size_t done = 0;
  if (HCEN_LIKELY(trace->is_plain)) {
    while (done < count &&
           (!children[done] || reach_quickly(trace, chain, children[done]))) {
      done++;
    }
  }
  if (done < count) reach_slowly(trace, chain, children + done, count - done);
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

void hcen_trace_resume(hcen_trace *trace, uint32_t position) {
  if (!trace) return;
  if (trace->config.breadth_first) {
    trace->breadth.resume_position = position;
  } else {
    push_task(trace, trace->depth.visited,
              (uint64_t)position << 32 | trace->chain);
  }
}

static HCEN_ALWAYS_INLINE void run_tasks(hcen_trace *trace,
                                         bool is_second_pass) {
  hcen_depth_walk *walk = &trace->depth;
  hcen_trace_task window[HCEN_TRACE_WINDOW];
  hcen_company companies[HCEN_TRACE_WINDOW];
  size_t entered = 0;
  for (size_t left = 0;; left++) {
    size_t waiting = walk->task_count;
    for (; entered - left < HCEN_TRACE_WINDOW && waiting > 0; entered++) {
      const hcen_trace_task *task = &walk->tasks[--waiting];
      HCEN_PREFETCH(task->object);
      /* A small object often ends in the next cache line. */
      HCEN_PREFETCH((const void *)((uintptr_t)task->object + 31));
      window[entered % HCEN_TRACE_WINDOW].object = task->object;
      window[entered % HCEN_TRACE_WINDOW].state = task->state;
      if (is_second_pass) {
        companies[entered % HCEN_TRACE_WINDOW] = walk->companies[waiting];
      }
    }
    walk->task_count = waiting;
    if (left == entered) return;
    const void *object = window[left % HCEN_TRACE_WINDOW].object;
    uint64_t state = window[left % HCEN_TRACE_WINDOW].state;
    uint32_t position = (uint32_t)(state >> 32);
    walk->visited = object;
    trace->chain = trace->child_chain = (hcen_chain)state;
    if (is_second_pass) {
      walk->company = companies[left % HCEN_TRACE_WINDOW];
      if (!position) {
        walk->company = hcen_sharing_enter(&trace->sharing, walk->company,
                                           object, trace->chain);
      }
    }
    trace->config.visit(trace->config.context, trace, object, position);
    if (hcen_trace_may_follow(trace, object))
      hcen_trace_block(trace, 0, object);
  }
}

void hcen_depth_run(hcen_trace *trace) {
  if (trace->is_plain) {
    run_tasks(trace, false);
  } else {
    run_tasks(trace, true);
    trace->depth.company = 0;
  }
}

/* Reads objects by their shapes: the hot loop of a depth-first trace. One cache
 * line, found by chain and header, says all that there is to do for an object.
 */
#include <string.h>

#include "lib/base/memory.h"
#include "lib/record/trace_parts.h"

enum { PLAN_BITS = 11, RECENT_OUTSIDER_BITS = 10, PLAN_ALIGNMENT = 64 };

/* In the key of a plan that only says to call `visit`. */
#define PLAN_OF_VISIT (UINT64_C(1) << 32)

typedef struct shape_plan {
  uint64_t header;
  uint64_t key;     /* The chain, which is never zero. */
  uint64_t objects; /* Not yet added to the tally. */
  uint32_t tally;
  uint16_t bytes;
  uint8_t first_pointer, pointer_count;
  /* Zero for a named edge that has yet to lead anywhere. */
  hcen_chain chains[HCEN_SHAPE_POINTERS];
} shape_plan;

typedef struct hcen_shape_cache {
  shape_plan plans[1 << PLAN_BITS];
  uintptr_t outsiders[1 << RECENT_OUTSIDER_BITS]; /* The host knows these. */
} hcen_shape_cache;

#define SHAPE_STORAGE_BYTES (sizeof(hcen_shape_cache) + PLAN_ALIGNMENT)

void hcen_shapes_begin(hcen_trace *trace, const hcen_shapes *shapes) {
  hcen_shape_reader *reader = &trace->shapes;
  hcen_copy_sized(&reader->host, sizeof reader->host, shapes);
  /* Under a tight cap, reaching every object is worth more than speed. */
  size_t limit = trace->reach_budget.limit;
  if (!reader->host.shape_of || (limit && limit / 8 < SHAPE_STORAGE_BYTES)) {
    return;
  }
  char *storage =
      hcen_budget_take(&trace->reach_budget, 1, SHAPE_STORAGE_BYTES);
  if (!storage) return;
  reader->storage = storage;
  storage += PLAN_ALIGNMENT - (uintptr_t)storage % PLAN_ALIGNMENT;
  reader->cache = (hcen_shape_cache *)(void *)storage;
  uintptr_t start = (uintptr_t)reader->host.start;
  uintptr_t end = (uintptr_t)reader->host.end;
  reader->heap_start = end && start ? start : 1;
  reader->heap_size = end - reader->heap_start;
}

void hcen_shapes_free(hcen_trace *trace) {
  hcen_budget_give(&trace->reach_budget, trace->shapes.storage, 1,
                   SHAPE_STORAGE_BYTES);
}

void hcen_shapes_forget(hcen_trace *trace) {
  hcen_shape_cache *cache = trace->shapes.cache;
  if (cache) memset(cache, 0, sizeof *cache);
}

void hcen_trace_set_apart(hcen_trace *trace, const void *start,
                          const void *end) {
  if (!trace || !trace->shapes.cache) return;
  if (hcen_marks_set_apart(&trace->marks, start, end)) return;
  hcen_shapes_settle(trace);
  trace->shapes.cache = NULL;
}

/* ---- Plans ---- */

static hcen_tally *tally_of_plan(const hcen_trace *trace,
                                 const shape_plan *plan) {
  return (hcen_tally *)trace->tallies.entries + plan->tally;
}

static void settle_plan(hcen_trace *trace, shape_plan *plan) {
  if (!plan->objects) return;
  hcen_tally *tally = tally_of_plan(trace, plan);
  tally->objects += plan->objects;
  tally->bytes += plan->objects * plan->bytes;
  plan->objects = 0;
}

void hcen_shapes_settle(hcen_trace *trace) {
  hcen_shape_cache *cache = trace->shapes.cache;
  for (size_t i = 0; cache && i < HCEN_COUNT_OF(cache->plans); i++) {
    settle_plan(trace, &cache->plans[i]);
  }
}

static HCEN_ALWAYS_INLINE uintptr_t word_of(const void *object, size_t index) {
  uintptr_t word = 0;
  memcpy(&word, (const char *)object + index * sizeof word, sizeof word);
  return word;
}

static bool ask_shape(hcen_trace *trace, const void *object,
                      hcen_shape *shape) {
  *shape = (hcen_shape){.identity = word_of(object, 0)};
  return trace->shapes.host.shape_of(trace->config.context, object, shape) &&
         shape->pointer_count <= HCEN_SHAPE_POINTERS &&
         shape->first_pointer <= UINT8_MAX && shape->bytes <= UINT16_MAX;
}

/* Makes `plan` the object's, and returns whether it is one to read it by. */
static HCEN_NOINLINE bool make_plan(hcen_trace *trace, shape_plan *plan,
                                    const void *object, hcen_chain chain) {
  settle_plan(trace, plan);
  plan->header = word_of(object, 0);
  plan->key = PLAN_OF_VISIT | chain;
  hcen_shape shape;
  if (!ask_shape(trace, object, &shape)) return false;
  const hcen_tally *tally = hcen_trace_tally(trace, chain, shape.identity);
  if (tally == &trace->spill) return false;
  plan->key = chain;
  plan->tally = (uint32_t)(tally - (hcen_tally *)trace->tallies.entries);
  plan->bytes = (uint16_t)shape.bytes;
  plan->first_pointer = (uint8_t)shape.first_pointer;
  plan->pointer_count = (uint8_t)shape.pointer_count;
  for (size_t i = 0; i < shape.pointer_count; i++) {
    plan->chains[i] = shape.edges[i] ? 0 : (hcen_chain)tally->child_chain;
  }
  return true;
}

static HCEN_NOINLINE hcen_chain follow_edge(hcen_trace *trace, shape_plan *plan,
                                            const void *object, size_t index) {
  hcen_shape shape;
  ask_shape(trace, object, &shape);
  hcen_chain chain = (hcen_chain)tally_of_plan(trace, plan)->child_chain;
  return plan->chains[index] =
             hcen_chains_extend(&trace->chains, chain, shape.edges[index]);
}

/* ---- The loop ---- */

static HCEN_ALWAYS_INLINE uintptr_t *recent_outsider(hcen_shape_cache *cache,
                                                     uintptr_t pointer) {
  return &cache->outsiders[hcen_address_hash(pointer) >>
                           (64 - RECENT_OUTSIDER_BITS)];
}

static HCEN_ALWAYS_INLINE bool is_in_heap(const hcen_shape_reader *reader,
                                          uintptr_t pointer) {
  return pointer - reader->heap_start < reader->heap_size;
}

static HCEN_NOINLINE void follow_carefully(hcen_trace *trace, shape_plan *plan,
                                           const hcen_trace_task *task,
                                           size_t index) {
  hcen_shape_reader *reader = &trace->shapes;
  uintptr_t pointer = word_of(task->object, plan->first_pointer + index) &
                      ~reader->host.tag_mask;
  if (is_in_heap(reader, pointer)) {
    hcen_chain chain = plan->chains[index];
    if (!chain) chain = follow_edge(trace, plan, task->object, index);
    hcen_depth_reach(trace, task->state >> 32 << 32 | chain,
                     (const void *)pointer);
    return;
  }
  *recent_outsider(reader->cache, pointer) = pointer;
  if (pointer && reader->host.outside) {
    reader->host.outside(trace->config.context, (const void *)pointer);
  }
}

/* Deals with one word of an object, if that needs no call. */
static HCEN_ALWAYS_INLINE bool follow_quickly(hcen_trace *trace,
                                              hcen_trace_task **top,
                                              uintptr_t word, hcen_chain chain,
                                              uint64_t company) {
  const hcen_shape_reader *reader = &trace->shapes;
  if (word & reader->host.immediate_mask) return true;
  uintptr_t pointer = word & ~reader->host.tag_mask;
  if (!is_in_heap(reader, pointer)) {
    return *recent_outsider(reader->cache, pointer) == pointer;
  }
  uint64_t *marks = NULL, bit = 0;
  if (HCEN_UNLIKELY(!hcen_marks_quick_word(&trace->marks, (const void *)pointer,
                                           &marks, &bit))) {
    return false;
  }
  if (*marks & bit) return !trace->config.shared;
  if (HCEN_UNLIKELY(!chain)) return false;
  *marks |= bit;
  *(*top)++ = (hcen_trace_task){(const void *)pointer, company << 32 | chain};
  return true;
}

/* NULL if the object is for `visit`. */
static HCEN_ALWAYS_INLINE shape_plan *find_plan(hcen_trace *trace,
                                                const hcen_trace_task *task) {
  uint64_t header = word_of(task->object, 0);
  uint32_t key = (uint32_t)task->state;
  shape_plan *plan =
      &trace->shapes.cache
           ->plans[(header + key) * HCEN_GOLDEN_MULTIPLIER >> (64 - PLAN_BITS)];
  if (HCEN_UNLIKELY(hcen_trace_may_follow(trace, task->object))) return NULL;
  if (HCEN_LIKELY(plan->header == header && plan->key == key)) return plan;
  bool is_visited = (key & HCEN_TASK_APART) ||
                    (plan->header == header && (uint32_t)plan->key == key);
  return is_visited || !make_plan(trace, plan, task->object, key) ? NULL : plan;
}

static HCEN_ALWAYS_INLINE void read_object(hcen_trace *trace,
                                           hcen_trace_task **top,
                                           shape_plan *plan,
                                           const hcen_trace_task *task,
                                           bool is_second_pass) {
  hcen_depth_walk *walk = &trace->depth;
  hcen_company company = is_second_pass ? (hcen_company)(task->state >> 32) : 0;
  if (!is_second_pass) plan->objects++;
  if (company) hcen_sharing_count(&trace->sharing, company, plan->bytes, 1);
  const uintptr_t *pointers =
      (const uintptr_t *)task->object + plan->first_pointer;
  for (size_t i = plan->pointer_count; i-- > 0;) {
    if (HCEN_LIKELY(follow_quickly(trace, top, word_of(pointers, i),
                                   plan->chains[i], company))) {
      continue;
    }
    walk->task_count = (size_t)(*top - walk->tasks);
    follow_carefully(trace, plan, task, i);
    *top = walk->tasks + walk->task_count;
  }
}

/* Returns true if it stops for lack of room for an object's children. The stack
 * cannot move in the meantime. */
static HCEN_ALWAYS_INLINE bool read_objects(hcen_trace *trace,
                                            bool is_second_pass) {
  hcen_depth_walk *walk = &trace->depth;
  hcen_trace_task *top = walk->tasks + walk->task_count;
  const hcen_trace_task *floor = walk->tasks + walk->floor;
  const hcen_trace_task *ceiling =
      walk->tasks + walk->task_capacity - HCEN_SHAPE_POINTERS;
  size_t entered = walk->entered, left = walk->left;
  for (;; left++) {
    while (entered - left < HCEN_TRACE_WINDOW && top > floor) {
      hcen_depth_enter_window(walk, entered++, --top);
    }
    if (entered - left < HCEN_TRACE_WINDOW &&
        (entered == left || walk->resumption_count)) {
      break;
    }
    const hcen_trace_task *task = &walk->window[left % HCEN_TRACE_WINDOW];
    if (is_second_pass && walk->skips_unshared && !(task->state >> 32))
      continue;
    if (HCEN_UNLIKELY(top > ceiling)) break;
    shape_plan *plan = find_plan(trace, task);
    if (HCEN_UNLIKELY(!plan)) break;
    read_object(trace, &top, plan, task, is_second_pass);
  }
  walk->task_count = (size_t)(top - walk->tasks);
  walk->entered = entered;
  walk->left = left;
  return top > ceiling;
}

void hcen_shapes_read(hcen_trace *trace) {
  if (!trace->depth.tasks) return;
  while ((trace->is_plain ? read_objects(trace, false)
                          : read_objects(trace, true)) &&
         hcen_depth_grow(trace)) {
  }
}

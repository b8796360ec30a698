/* Reads objects by their shapes: the hot loop of a depth-first trace.
 *
 * What kind of object comes next, whether a word points into the heap and
 * whether its target is new are all hard to predict. So a batch of objects goes
 * through one short loop for each question, and none branches on its answer. */
#include <string.h>

#include "lib/base/memory.h"
#include "lib/record/trace_parts.h"

enum { PLAN_BITS = 11, RECENT_OUTSIDER_BITS = 10, PLAN_ALIGNMENT = 64 };

enum {
  FOR_VISIT = UINT8_MAX,
  /* A plan's words are copied this many at a time, needed or not. */
  WORDS_AT_ONCE = 4,
  MOST_BATCH_WORDS = HCEN_TRACE_BATCH * HCEN_SHAPE_POINTERS
};

/* All that there is to do for a header on a chain, in one cache line. */
typedef struct shape_plan {
  uint64_t header;
  uint64_t objects; /* Not yet added to the tally. */
  hcen_chain chain; /* Never zero. */
  uint16_t bytes;
  uint8_t pointer_count; /* Or FOR_VISIT. */
  uint8_t idle_edges;    /* A bit for each that has yet to lead anywhere. */
  /* From the last pointer to the first, and then the header's. */
  uint8_t places[HCEN_SHAPE_POINTERS];
  hcen_chain chains[HCEN_SHAPE_POINTERS];
} shape_plan;

/* Words of the batch's objects that may be pointers. */
typedef struct batch_words {
  uintptr_t words[MOST_BATCH_WORDS];
  hcen_chain chains[MOST_BATCH_WORDS];
  hcen_company companies[MOST_BATCH_WORDS];
} batch_words;

typedef struct hcen_shape_cache {
  shape_plan plans[1 << PLAN_BITS];
  uint32_t tallies[1 << PLAN_BITS];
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

static uint32_t *tally_number(const hcen_trace *trace, const shape_plan *plan) {
  hcen_shape_cache *cache = trace->shapes.cache;
  return &cache->tallies[plan - cache->plans];
}

static hcen_tally *tally_of_plan(const hcen_trace *trace,
                                 const shape_plan *plan) {
  return (hcen_tally *)trace->tallies.entries + *tally_number(trace, plan);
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
         shape->first_pointer <= UINT8_MAX - HCEN_SHAPE_POINTERS &&
         shape->bytes <= UINT16_MAX;
}

static HCEN_NOINLINE void make_plan(hcen_trace *trace, shape_plan *plan,
                                    const void *object, hcen_chain chain) {
  settle_plan(trace, plan);
  *plan = (shape_plan){
      .header = word_of(object, 0), .chain = chain, .pointer_count = FOR_VISIT};
  hcen_shape shape;
  if (!ask_shape(trace, object, &shape)) return;
  const hcen_tally *tally = hcen_trace_tally(trace, chain, shape.identity);
  if (tally == &trace->spill) return;
  *tally_number(trace, plan) =
      (uint32_t)(tally - (hcen_tally *)trace->tallies.entries);
  plan->bytes = (uint16_t)shape.bytes;
  plan->pointer_count = (uint8_t)shape.pointer_count;
  for (size_t i = 0; i < shape.pointer_count; i++) {
    size_t pointer = shape.pointer_count - 1 - i;
    plan->places[i] = (uint8_t)(shape.first_pointer + pointer);
    plan->chains[i] = (hcen_chain)tally->child_chain;
    if (shape.edges[pointer]) plan->idle_edges |= (uint8_t)(1U << i);
  }
}

static HCEN_ALWAYS_INLINE bool is_in_heap(const hcen_shape_reader *reader,
                                          uintptr_t word) {
  uintptr_t pointer = word & ~reader->host.tag_mask;
  return !(word & reader->host.immediate_mask) &
         (pointer - reader->heap_start < reader->heap_size);
}

/* An edge joins a chain only once it leads to an object, as in `visit`. */
static HCEN_NOINLINE void wake_edges(hcen_trace *trace, shape_plan *plan,
                                     const void *object) {
  for (size_t i = 0; plan->idle_edges >> i; i++) {
    if (!(plan->idle_edges >> i & 1) ||
        !is_in_heap(&trace->shapes, word_of(object, plan->places[i]))) {
      continue;
    }
    hcen_shape shape;
    ask_shape(trace, object, &shape);
    plan->chains[i] =
        hcen_chains_extend(&trace->chains, plan->chains[i],
                           shape.edges[plan->pointer_count - 1 - i]);
    plan->idle_edges &= (uint8_t) ~(1U << i);
  }
}

/* NULL if the object is for `visit`. */
static HCEN_ALWAYS_INLINE shape_plan *find_plan(hcen_trace *trace,
                                                const hcen_trace_task *task) {
  uint64_t header = word_of(task->object, 0);
  hcen_chain chain = (hcen_chain)task->state;
  shape_plan *plan =
      &trace->shapes.cache->plans[(header + chain) * HCEN_GOLDEN_MULTIPLIER >>
                                  (64 - PLAN_BITS)];
  if (HCEN_UNLIKELY(plan->header != header || plan->chain != chain)) {
    if (chain & HCEN_TASK_APART) return NULL;
    make_plan(trace, plan, task->object, chain);
  }
  if (HCEN_UNLIKELY(plan->pointer_count == FOR_VISIT ||
                    hcen_trace_may_follow(trace, task->object))) {
    return NULL;
  }
  if (HCEN_UNLIKELY(plan->idle_edges)) wake_edges(trace, plan, task->object);
  return plan;
}

/* ---- The loops ---- */

static HCEN_ALWAYS_INLINE void copy_words(batch_words *batch, size_t at,
                                          const shape_plan *plan, size_t first,
                                          const hcen_trace_task *task,
                                          bool is_second_pass) {
  const void *object = task->object;
  hcen_company company = (hcen_company)(task->state >> 32);
  memcpy(&batch->chains[at + first], &plan->chains[first],
         WORDS_AT_ONCE * sizeof(hcen_chain));
#pragma GCC unroll 4
  for (size_t i = first; i < first + WORDS_AT_ONCE; i++) {
    batch->words[at + i] = word_of(object, plan->places[i]);
    if (is_second_pass) batch->companies[at + i] = company;
  }
}

/* Counts the batch's objects, and returns how many words they gave. */
static HCEN_ALWAYS_INLINE size_t count_objects(hcen_trace *trace,
                                               batch_words *batch,
                                               hcen_trace_task **unread,
                                               bool is_second_pass) {
  hcen_depth_walk *walk = &trace->depth;
  size_t left = walk->left, waiting = walk->entered - left, count = 0;
  walk->left += waiting < HCEN_TRACE_BATCH ? waiting : HCEN_TRACE_BATCH;
  for (; left != walk->left; left++) {
    hcen_trace_task *task = &walk->window[left % HCEN_TRACE_WINDOW];
    if (is_second_pass && !hcen_depth_enter(trace, task)) continue;
    shape_plan *plan = find_plan(trace, task);
    if (HCEN_UNLIKELY(!plan)) {
      *(*unread)++ = *task;
      continue;
    }
    if (!is_second_pass) {
      plan->objects++;
    } else if (task->state >> 32) {
      hcen_sharing_count(&trace->sharing, (hcen_company)(task->state >> 32),
                         plan->bytes, 1);
    }
    copy_words(batch, count, plan, 0, task, is_second_pass);
    if (plan->pointer_count > WORDS_AT_ONCE) {
      copy_words(batch, count, plan, WORDS_AT_ONCE, task, is_second_pass);
    }
    count += plan->pointer_count;
  }
  return count;
}

static HCEN_ALWAYS_INLINE void tell_of_outsiders(hcen_trace *trace,
                                                 const uintptr_t *words,
                                                 size_t count) {
  const hcen_shapes *host = &trace->shapes.host;
  uintptr_t *known = trace->shapes.cache->outsiders;
  for (size_t i = 0; i < count; i++) {
    uintptr_t *recent =
        &known[hcen_address_hash(words[i]) >> (64 - RECENT_OUTSIDER_BITS)];
    if (HCEN_LIKELY(*recent == words[i])) continue;
    *recent = words[i];
    uintptr_t pointer = words[i] & ~host->tag_mask;
    if (pointer && !(words[i] & host->immediate_mask)) {
      host->outside(trace->config.context, (const void *)pointer);
    }
  }
}

/* Makes a task of each word that points into the heap, and returns their end.
 */
static HCEN_ALWAYS_INLINE hcen_trace_task *sort_words(hcen_trace *trace,
                                                      batch_words *batch,
                                                      size_t count,
                                                      hcen_trace_task *tasks,
                                                      bool is_second_pass) {
  const hcen_shape_reader reader = trace->shapes;
  size_t outsiders = 0;
  for (size_t i = 0; i < count; i++) {
    uintptr_t word = batch->words[i];
    uint64_t company = is_second_pass ? batch->companies[i] : 0;
    size_t is_inside = is_in_heap(&reader, word);
    tasks->object = (const void *)(word & ~reader.host.tag_mask);
    tasks->state = company << 32 | batch->chains[i];
    tasks += is_inside;
    batch->words[outsiders] = word;
    outsiders += 1 - is_inside;
  }
  if (reader.host.outside) tell_of_outsiders(trace, batch->words, outsiders);
  return tasks;
}

/* The candidates lie on top of the stack. Only those that are new stay. */
static HCEN_ALWAYS_INLINE void claim_objects(hcen_trace *trace,
                                             const hcen_trace_task *end,
                                             bool notes_crossings) {
  hcen_depth_walk *walk = &trace->depth;
  hcen_trace_task seen[MOST_BATCH_WORDS], *next_seen = seen;
  hcen_trace_task *top = walk->tasks + walk->task_count;
  const hcen_trace_task *candidates = top;
  size_t count = (size_t)(end - top);
  uint64_t *words[MOST_BATCH_WORDS], bits[MOST_BATCH_WORDS];
  for (size_t i = 0; i < count; i++) {
    uint64_t *word = NULL;
    hcen_marks_quick_word(&trace->marks, candidates[i].object, &word, &bits[i]);
    HCEN_PREFETCH(word);
    words[i] = word;
  }
  for (size_t i = 0; i < count; i++) {
    const void *object = candidates[i].object;
    uint64_t state = candidates[i].state, *word = words[i], bit = bits[i];
    if (HCEN_UNLIKELY(!word)) {
      walk->task_count = (size_t)(top - walk->tasks);
      hcen_depth_reach(trace, state, object);
      top = walk->tasks + walk->task_count;
      continue;
    }
    size_t is_new = !(*word & bit);
    *word |= bit;
    top->object = object;
    top->state = state;
    top += is_new;
    if (notes_crossings) {
      next_seen->object = object;
      next_seen->state = state;
      next_seen += 1 - is_new;
    }
  }
  walk->task_count = (size_t)(top - walk->tasks);
  for (const hcen_trace_task *again = seen; again < next_seen; again++) {
    hcen_depth_reach_again(trace, (hcen_chain)again->state, again->object);
  }
}

static HCEN_ALWAYS_INLINE size_t read_batch(hcen_trace *trace,
                                            hcen_trace_task *unread,
                                            bool is_second_pass) {
  hcen_depth_walk *walk = &trace->depth;
  batch_words batch;
  hcen_trace_task *unread_end = unread;
  size_t count = count_objects(trace, &batch, &unread_end, is_second_pass);
  const hcen_trace_task *end = sort_words(
      trace, &batch, count, walk->tasks + walk->task_count, is_second_pass);
  if (trace->notes_crossings && !is_second_pass) {
    claim_objects(trace, end, true);
  } else {
    claim_objects(trace, end, false);
  }
  return (size_t)(unread_end - unread);
}

size_t hcen_shapes_read(hcen_trace *trace, hcen_trace_task *unread) {
  hcen_depth_walk *walk = &trace->depth;
  while (HCEN_UNLIKELY(walk->task_capacity - walk->task_count <=
                       MOST_BATCH_WORDS)) {
    if (hcen_depth_grow(trace)) continue;
    *unread = walk->window[walk->left++ % HCEN_TRACE_WINDOW];
    return trace->is_plain || hcen_depth_enter(trace, unread);
  }
  return trace->is_plain ? read_batch(trace, unread, false)
                         : read_batch(trace, unread, true);
}

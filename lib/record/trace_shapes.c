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
  /* Its chain, which is never zero; or zero, if the plan needs care. */
  hcen_chain quick_chain;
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

/* What a plan seldom needs. */
typedef struct plan_rest {
  hcen_chain chain;
  uint32_t tally;
} plan_rest;

typedef struct hcen_shape_cache {
  shape_plan plans[1 << PLAN_BITS];
  plan_rest rests[1 << PLAN_BITS];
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

static plan_rest *rest_of(const hcen_trace *trace, const shape_plan *plan) {
  hcen_shape_cache *cache = trace->shapes.cache;
  return &cache->rests[plan - cache->plans];
}

static hcen_tally *tally_of_plan(const hcen_trace *trace,
                                 const shape_plan *plan) {
  return (hcen_tally *)trace->tallies.entries + rest_of(trace, plan)->tally;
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

static void make_plan(hcen_trace *trace, shape_plan *plan, const void *object,
                      hcen_chain chain) {
  settle_plan(trace, plan);
  *plan =
      (shape_plan){.header = word_of(object, 0), .pointer_count = FOR_VISIT};
  rest_of(trace, plan)->chain = chain;
  hcen_shape shape;
  if (!ask_shape(trace, object, &shape)) return;
  const hcen_tally *tally = hcen_trace_tally(trace, chain, shape.identity);
  if (tally == &trace->spill) return;
  rest_of(trace, plan)->tally =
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
static void wake_edges(hcen_trace *trace, shape_plan *plan,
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

/* Makes `plan` the task's. False if its object is for `visit`. */
static HCEN_NOINLINE bool ready_plan(hcen_trace *trace, shape_plan *plan,
                                     const hcen_trace_task *task) {
  hcen_chain chain = (hcen_chain)task->state;
  if (chain & HCEN_TASK_APART) return false;
  if (plan->header != word_of(task->object, 0) ||
      rest_of(trace, plan)->chain != chain) {
    make_plan(trace, plan, task->object, chain);
  }
  if (plan->pointer_count == FOR_VISIT ||
      hcen_trace_may_follow(trace, task->object)) {
    return false;
  }
  wake_edges(trace, plan, task->object);
  if (!plan->idle_edges) plan->quick_chain = chain;
  return true;
}

/* ---- The loops ---- */

/* Each is a constant, so that a loop does only what its trace needs. */
typedef struct reading {
  bool is_second_pass;
  bool is_fussy; /* There may be immediates, or survivors. */
} reading;

static HCEN_ALWAYS_INLINE void copy_words(batch_words *batch, size_t at,
                                          const shape_plan *plan, size_t first,
                                          hcen_trace_task task, reading how) {
  memcpy(&batch->chains[at + first], &plan->chains[first],
         WORDS_AT_ONCE * sizeof(hcen_chain));
#pragma GCC unroll 4
  for (size_t i = first; i < first + WORDS_AT_ONCE; i++) {
    batch->words[at + i] = word_of(task.object, plan->places[i]);
    if (how.is_second_pass) {
      batch->companies[at + i] = (hcen_company)(task.state >> 32);
    }
  }
}

/* Counts the batch's objects, and returns how many words they gave. */
static HCEN_ALWAYS_INLINE size_t count_objects(hcen_trace *trace,
                                               batch_words *batch,
                                               hcen_trace_task **unread,
                                               reading how) {
  hcen_depth_walk *walk = &trace->depth;
  shape_plan *plans = trace->shapes.cache->plans;
  size_t first = walk->left % HCEN_TRACE_WINDOW, count = 0;
  size_t objects = walk->entered - walk->left;
  if (objects > HCEN_TRACE_BATCH) objects = HCEN_TRACE_BATCH;
  if (objects > HCEN_TRACE_WINDOW - first) objects = HCEN_TRACE_WINDOW - first;
  walk->left += objects;
  hcen_trace_task *task = &walk->window[first];
  for (const hcen_trace_task *end = task + objects; task < end; task++) {
    if (how.is_second_pass && !hcen_depth_enter(trace, task)) continue;
    uint64_t header = word_of(task->object, 0);
    hcen_chain chain = (hcen_chain)task->state;
    shape_plan *plan =
        &plans[(header + chain) * HCEN_GOLDEN_MULTIPLIER >> (64 - PLAN_BITS)];
    if (HCEN_UNLIKELY(
            plan->header != header || plan->quick_chain != chain ||
            (how.is_fussy && hcen_trace_may_follow(trace, task->object))) &&
        !ready_plan(trace, plan, task)) {
      *(*unread)++ = *task;
      continue;
    }
    size_t pointers = plan->pointer_count;
    copy_words(batch, count, plan, 0, *task, how);
    if (HCEN_UNLIKELY(pointers > WORDS_AT_ONCE)) {
      copy_words(batch, count, plan, WORDS_AT_ONCE, *task, how);
    }
    count += pointers;
    if (!how.is_second_pass) {
      plan->objects++;
    } else if (task->state >> 32) {
      hcen_sharing_count(&trace->sharing, (hcen_company)(task->state >> 32),
                         plan->bytes, 1);
    }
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

/* Keeps the words that point into the heap, untagged, and returns how many. */
static HCEN_ALWAYS_INLINE size_t sort_words(hcen_trace *trace,
                                            batch_words *batch, size_t count,
                                            reading how) {
  hcen_shape_reader reader = trace->shapes;
  if (!how.is_fussy) reader.host.immediate_mask = 0;
  uintptr_t outsiders[MOST_BATCH_WORDS];
  size_t kept = 0;
  for (size_t i = 0; i < count; i++) {
    uintptr_t word = batch->words[i];
    outsiders[i - kept] = word;
    batch->words[kept] = word & ~reader.host.tag_mask;
    batch->chains[kept] = batch->chains[i];
    if (how.is_second_pass) batch->companies[kept] = batch->companies[i];
    kept += is_in_heap(&reader, word);
  }
  if (reader.host.outside) tell_of_outsiders(trace, outsiders, count - kept);
  return kept;
}

static HCEN_ALWAYS_INLINE void claim_objects(hcen_trace *trace,
                                             const batch_words *batch,
                                             size_t count, reading how) {
  hcen_depth_walk *walk = &trace->depth;
  uint8_t seen[MOST_BATCH_WORDS];
  size_t seen_count = 0;
  hcen_trace_task *top = walk->tasks + walk->task_count;
  for (size_t i = 0; i < count; i++) {
    const void *object = (const void *)batch->words[i];
    uint64_t company = how.is_second_pass ? batch->companies[i] : 0;
    uint64_t state = company << 32 | batch->chains[i], *word = NULL, bit = 0;
    if (!hcen_marks_quick_word(&trace->marks, object, &word, &bit)) {
      walk->task_count = (size_t)(top - walk->tasks);
      hcen_depth_reach(trace, state, object);
      top = walk->tasks + walk->task_count;
      continue;
    }
    uint64_t marks = *word;
    size_t was_seen = (marks & bit) != 0;
    *word = marks | bit;
    top->object = object;
    top->state = state;
    top += 1 - was_seen;
    if (!how.is_second_pass) seen[seen_count] = (uint8_t)i;
    seen_count += was_seen;
  }
  walk->task_count = (size_t)(top - walk->tasks);
  if (how.is_second_pass || !trace->notes_crossings) return;
  for (size_t i = 0; i < seen_count; i++) {
    hcen_depth_reach_again(trace, batch->chains[seen[i]],
                           (const void *)batch->words[seen[i]]);
  }
}

static HCEN_ALWAYS_INLINE size_t read_batch(hcen_trace *trace,
                                            hcen_trace_task *unread,
                                            reading how) {
  batch_words batch;
  hcen_trace_task *unread_end = unread;
  size_t count = count_objects(trace, &batch, &unread_end, how);
  claim_objects(trace, &batch, sort_words(trace, &batch, count, how), how);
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
  if (!trace->is_plain) return read_batch(trace, unread, (reading){true, true});
  return trace->shapes.host.immediate_mask || trace->config.survivors
             ? read_batch(trace, unread, (reading){false, true})
             : read_batch(trace, unread, (reading){false, false});
}

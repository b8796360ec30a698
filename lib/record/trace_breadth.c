/* The breadth-first walk. It keeps a record of each object, in the order of
 * their finding. That is its queue; it lets a rival of the same level take an
 * object over; and it is read once more to measure what is shared. */
#include "lib/record/trace_parts.h"

enum { CHUNK_NODES = 2048, NODE_PREFETCH = 8 };

#define MOST_NODE_BYTES ((UINT64_C(1) << 40) - 1)
#define MOST_NODE_OBJECTS ((UINT64_C(1) << 21) - 1)

/* One word, read and written whole: a store to part of it would stall a load.
 */
typedef struct node_counts {
  uint64_t bytes : 40, objects : 21;
  uint64_t is_counted : 1;
  uint64_t is_fixed : 1; /* They could not be moved to another chain. */
} node_counts;

typedef struct hcen_node_record {
  const void *object;
  /* The nearest above it that is an object. In the end, its company. */
  hcen_node parent;
  uint32_t place; /* Its chain; once counted, the number of its last tally. */
  node_counts counts;
} hcen_node_record;

/* A reference to an object that was claimed, perhaps in the same level. */
typedef struct hcen_rival {
  uint64_t object;
  hcen_chain chain;
  hcen_node parent;
} hcen_rival;

static hcen_node_record *record_of(const hcen_trace *trace, hcen_node node) {
  return &trace->breadth.chunks[node / CHUNK_NODES][node % CHUNK_NODES];
}

static hcen_tally *tally_of(const hcen_trace *trace,
                            const hcen_node_record *record) {
  return (hcen_tally *)trace->tallies.entries + record->place;
}

static hcen_chain chain_of(const hcen_trace *trace,
                           const hcen_node_record *record) {
  return record->counts.is_counted ? (hcen_chain)tally_of(trace, record)->chain
                                   : record->place;
}

hcen_chain hcen_breadth_chain(const hcen_trace *trace, hcen_node node) {
  return chain_of(trace, record_of(trace, node));
}

const hcen_tally *hcen_breadth_tally(const hcen_trace *trace, hcen_node node) {
  const hcen_node_record *record = record_of(trace, node);
  return record->counts.is_counted ? tally_of(trace, record) : NULL;
}

void hcen_breadth_free(hcen_trace *trace) {
  hcen_breadth_walk *walk = &trace->breadth;
  hcen_budget *budget = &trace->reach_budget;
  for (size_t i = 0; i < walk->chunk_capacity; i++) {
    hcen_budget_give(budget, walk->chunks[i], CHUNK_NODES,
                     sizeof(hcen_node_record));
  }
  hcen_budget_give(budget, walk->chunks, walk->chunk_capacity, sizeof(void *));
  hcen_budget_give(budget, walk->rivals, walk->rival_capacity,
                   sizeof *walk->rivals);
  hcen_address_index_free(&walk->index, budget);
}

/* ---- Counting ---- */

static HCEN_ALWAYS_INLINE void count_record(hcen_trace *trace,
                                            hcen_node_record *record,
                                            uint64_t identity, uint64_t bytes,
                                            uint64_t objects) {
  hcen_chain chain = chain_of(trace, record);
  hcen_tally *tally = hcen_trace_tally(trace, chain, identity);
  tally->bytes += bytes;
  tally->objects += objects;
  trace->child_chain = (hcen_chain)tally->child_chain;

  node_counts before = record->counts;
  bool spilt = tally == &trace->spill;
  uint32_t place =
      spilt ? chain : (uint32_t)(tally - (hcen_tally *)trace->tallies.entries);
  bytes += before.bytes;
  objects += before.objects;
  bool is_fixed = before.is_fixed;
  if (HCEN_UNLIKELY(spilt || (before.is_counted && record->place != place) ||
                    bytes > MOST_NODE_BYTES || objects > MOST_NODE_OBJECTS)) {
    is_fixed = true;
    if (bytes > MOST_NODE_BYTES) bytes = MOST_NODE_BYTES;
    if (objects > MOST_NODE_OBJECTS) objects = MOST_NODE_OBJECTS;
  }
  record->place = place;
  record->counts = (node_counts){bytes & MOST_NODE_BYTES,
                                 objects & MOST_NODE_OBJECTS, !spilt, is_fixed};
}

void hcen_trace_count_node(hcen_trace *trace, hcen_node node, uint64_t identity,
                           uint64_t bytes, uint64_t objects) {
  if (!trace || !node) return;
  if (HCEN_UNLIKELY(node > trace->breadth.last)) {
    trace->census->misuse = "its trace was given a node that is not its own";
    return;
  }
  hcen_chain child_chain = trace->child_chain;
  count_record(trace, record_of(trace, node), identity, bytes, objects);
  if (node != trace->breadth.visited) trace->child_chain = child_chain;
}

/* ---- Ties ---- */

/* The two change places: the loser is still a holder. */
static void take_over(hcen_trace *trace, hcen_node_record *record,
                      hcen_rival *rival) {
  hcen_node_record old = *record;
  hcen_chain old_chain = chain_of(trace, record);
  *record = (hcen_node_record){
      .object = old.object, .parent = rival->parent, .place = rival->chain};
  rival->chain = old_chain;
  rival->parent = old.parent;
  if (!old.counts.is_counted) return;
  hcen_tally *tally = tally_of(trace, &old);
  tally->bytes -= old.counts.bytes;
  tally->objects -= old.counts.objects;
  count_record(trace, record, tally->identity, old.counts.bytes,
               old.counts.objects);
}

static void break_ties(hcen_trace *trace) {
  hcen_breadth_walk *walk = &trace->breadth;
  /* Two containers of the same objects ask one question again and again. */
  hcen_chain asked[2] = {0};
  bool answer = false;
  for (hcen_node node = walk->settled + 1; node <= walk->last; node++) {
    hcen_node_record *record = record_of(trace, node);
    for (uint32_t item = hcen_address_index_first(&walk->index, record->object);
         item; item = hcen_address_index_next(&walk->index, item)) {
      hcen_rival *rival = &walk->rivals[item - 1];
      if (rival->object != (uintptr_t)record->object ||
          record->counts.is_fixed || rival->parent >= node) {
        continue;
      }
      if (asked[0] != rival->chain || asked[1] != chain_of(trace, record)) {
        asked[0] = rival->chain;
        asked[1] = chain_of(trace, record);
        answer = hcen_chains_prefer(&trace->chains, asked[0], asked[1]);
      }
      if (answer) take_over(trace, record, rival);
    }
  }
}

static HCEN_NOINLINE void settle_level(hcen_trace *trace) {
  hcen_breadth_walk *walk = &trace->breadth;
  if (walk->rival_count > 0 && walk->settled < walk->last &&
      hcen_address_index_build(&walk->index, &trace->reach_budget, walk->rivals,
                               walk->rival_count, sizeof *walk->rivals)) {
    break_ties(trace);
  }
  for (size_t i = 0; trace->config.shared && i < walk->rival_count; i++) {
    hcen_crossings_add(&trace->sharing.crossings,
                       (const void *)(uintptr_t)walk->rivals[i].object,
                       walk->rivals[i].chain);
  }
  walk->rival_count = 0;
  walk->settled = walk->last;
}

static HCEN_NOINLINE void add_rival(hcen_trace *trace, hcen_rival rival) {
  hcen_breadth_walk *walk = &trace->breadth;
  if (walk->rival_count == walk->rival_capacity) {
    hcen_rival *rivals =
        hcen_budget_double(&trace->reach_budget, walk->rivals,
                           &walk->rival_capacity, sizeof rival);
    if (!rivals) {
      /* It loses the tie unheard, but is not hidden. */
      if (!trace->config.shared) return;
      hcen_crossings_add(&trace->sharing.crossings,
                         (const void *)(uintptr_t)rival.object, rival.chain);
      return;
    }
    walk->rivals = rivals;
  }
  walk->rivals[walk->rival_count++] = rival;
}

/* ---- Reaching ---- */

static HCEN_NOINLINE bool add_chunk(hcen_trace *trace, size_t number) {
  hcen_breadth_walk *walk = &trace->breadth;
  if (number == UINT32_MAX / CHUNK_NODES) return false;
  if (number == walk->chunk_capacity) {
    hcen_node_record **chunks =
        hcen_budget_double(&trace->reach_budget, walk->chunks,
                           &walk->chunk_capacity, sizeof(void *));
    if (!chunks) return false;
    walk->chunks = chunks;
  }
  walk->chunks[number] = hcen_budget_take(&trace->reach_budget, CHUNK_NODES,
                                          sizeof(hcen_node_record));
  return walk->chunks[number] != NULL;
}

static HCEN_ALWAYS_INLINE hcen_node claim_node(hcen_trace *trace,
                                               hcen_node parent,
                                               hcen_chain chain,
                                               const void *object) {
  hcen_mark_result mark =
      object ? hcen_marks_set(&trace->marks, object) : HCEN_MARK_NEW;
  if (mark == HCEN_MARK_SEEN) {
    if (hcen_crossing_is_news(&trace->sharing.crossings, object, chain)) {
      add_rival(trace, (hcen_rival){(uintptr_t)object, chain, parent});
    }
    return 0;
  }
  hcen_node node = trace->breadth.last + 1;
  if (HCEN_UNLIKELY(mark == HCEN_MARK_NO_ROOM ||
                    ((node % CHUNK_NODES == 0 || node == 1) &&
                     !add_chunk(trace, node / CHUNK_NODES)))) {
    trace->incomplete = true;
    return 0;
  }
  trace->breadth.last = node;
  *record_of(trace, node) =
      (hcen_node_record){.object = object, .parent = parent, .place = chain};
  if (hcen_trace_may_follow(trace, object))
    hcen_trace_block(trace, node, object);
  return node;
}

hcen_node hcen_breadth_reach(hcen_trace *trace, hcen_node from,
                             hcen_chain chain, const void *object) {
  return claim_node(trace, from, chain, object);
}

static hcen_node reach_root(hcen_trace *trace, uint64_t root,
                            const void *object) {
  hcen_breadth_walk *walk = &trace->breadth;
  if (walk->has_left_the_roots) settle_level(trace);
  walk->has_left_the_roots = false;
  return hcen_breadth_reach(
      trace, 0, hcen_chains_extend(&trace->chains, 0, root), object);
}

hcen_node hcen_trace_reach(hcen_trace *trace, hcen_node from, uint64_t edge,
                           const void *object) {
  if (!trace) return 0;
  hcen_breadth_walk *walk = &trace->breadth;
  if (HCEN_UNLIKELY(!trace->config.breadth_first || from > walk->last)) {
    trace->census->misuse =
        "hcen_trace_reach needs a breadth-first trace's node";
    return 0;
  }
  if (!from) return reach_root(trace, edge, object);
  const hcen_node_record *holder = record_of(trace, from);
  if (!holder->object) {
    from = holder->parent;
  } else if (HCEN_UNLIKELY(from > walk->settled) && !trace->config.visit) {
    settle_level(trace);
    walk->has_left_the_roots = true;
  }
  hcen_chain chain = holder->counts.is_counted
                         ? (hcen_chain)tally_of(trace, holder)->child_chain
                         : holder->place;
  if (edge) chain = hcen_chains_extend(&trace->chains, chain, edge);
  return claim_node(trace, from, chain, object);
}

static void visit_node(hcen_trace *trace, const hcen_node_record *record) {
  uint32_t position = 0;
  do {
    trace->breadth.resume_position = 0;
    trace->chain = trace->child_chain = chain_of(trace, record);
    trace->config.visit(trace->config.context, trace, record->object, position);
    position = trace->breadth.resume_position;
  } while (position);
}

void hcen_breadth_run(hcen_trace *trace) {
  hcen_breadth_walk *walk = &trace->breadth;
  while (trace->config.visit && walk->visited < walk->last) {
    hcen_node node = ++walk->visited;
    if (node > walk->settled) settle_level(trace);
    if (walk->last - node >= NODE_PREFETCH) {
      const void *soon = record_of(trace, node + NODE_PREFETCH)->object;
      HCEN_PREFETCH(soon);
      HCEN_PREFETCH((const void *)((uintptr_t)soon + 63));
    }
    const hcen_node_record *record = record_of(trace, node);
    if (record->object) visit_node(trace, record);
  }
  settle_level(trace);
}

void hcen_breadth_measure_sharing(hcen_trace *trace) {
  hcen_sharing *sharing = &trace->sharing;
  if (!hcen_sharing_prepare(sharing)) return;
  for (hcen_node node = 1; node <= trace->breadth.last; node++) {
    hcen_node_record *record = record_of(trace, node);
    /* No node is numbered zero, so that record stands for no company. */
    hcen_company company =
        hcen_sharing_enter(sharing, record_of(trace, record->parent)->parent,
                           record->object, chain_of(trace, record));
    if (company) {
      hcen_sharing_count(sharing, company, record->counts.bytes,
                         record->counts.objects);
    }
    record->parent = company;
  }
}

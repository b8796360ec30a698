#include "adapters/scheme/guile/heap/holders.h"

#include "adapters/scheme/guile/heap/compiler.h"
#include "adapters/scheme/guile/heap/links.h"
#include "adapters/scheme/guile/heap/objects.h"
#include "adapters/scheme/guile/heap/roots.h"
#include "adapters/scheme/guile/sampling/survivors.h"

enum { CHAIN_LIMIT = 8, SLICE_WORDS = 1024 };

typedef struct tracer {
  hcen_trace *trace;
  const hcen_guile_stacks *stacks;
  const hcen_guile_stale *stale;
  hcen_guile_roots roots;
  uint64_t constants_link, leftover_link;
  /* Some roots hold a bit of everything, and share nothing of note. */
  bool takes_only_the_rest;
} tracer;

/* ---- Visiting ---- */

static bool is_child(const tracer *walk, scm_t_bits word) {
  const void *block = (const void *)word;
  return hcen_guile_may_be_block(word) &&
         !(walk->takes_only_the_rest &&
           hcen_trace_has_reached(walk->trace, block)) &&
         hcen_guile_is_block(word) &&
         !hcen_blocks_have(&walk->roots.reserved, block);
}

static void follow(const tracer *walk, uint64_t edge, scm_t_bits word) {
  if (is_child(walk, word))
    hcen_trace_edge(walk->trace, edge, (const void *)word);
}

static uint64_t edge_of(const hcen_guile_object *object, size_t word) {
  if (object->code) return hcen_guile_closure_link(object->code, word);
  return object->type && word - 1 < object->type->field_count
             ? object->type->fields[word - 1]
             : 0;
}

static void visit_block(tracer *walk, const void *start, size_t slice) {
  hcen_guile_block block = hcen_guile_block_at(start);
  if (hcen_guile_is_unused(&block) ||
      hcen_guile_is_of_stacks(walk->stacks, &block))
    return;
  scm_t_bits scratch[2];
  hcen_guile_words words = hcen_guile_strong_words(&block, scratch);
  hcen_guile_object object = hcen_guile_identify(&block);
  if (!hcen_guile_is_stale(walk->stale, start))
    hcen_trace_count(walk->trace, object.identity, slice ? 0 : block.bytes,
                     !slice);
  size_t first = slice * SLICE_WORDS, end = words.count;
  if (end > first + SLICE_WORDS) {
    end = first + SLICE_WORDS;
    hcen_trace_resume(walk->trace, (uint32_t)slice + 1);
  }
  /* Last first, so that a list's element is visited before the rest of it. */
  for (size_t i = end; i-- > first;)
    if (is_child(walk, words.start[i]))
      hcen_trace_edge(walk->trace, edge_of(&object, i),
                      (const void *)words.start[i]);
}

/* A record's fields name what it holds, whichever variable has it at the
 * moment; and a closure's variables do better than no name. */
static uint64_t edge_to_local(uint64_t link, bool is_named, const void *value) {
  hcen_guile_block block = hcen_guile_block_at(value);
  hcen_guile_object object = hcen_guile_identify(&block);
  bool has_fields =
      object.type && object.type->field_count && object.type->fields[0];
  return has_fields || (object.code && !is_named) ? 0 : link;
}

static uint64_t edge_of_slot(const hcen_guile_call *call, size_t slot,
                             const void *value) {
  if (!call->is_users) return 0;
  hcen_guile_local local =
      hcen_guile_frame_local(call->outermost.address, slot);
  return edge_to_local(local.link, local.binding, value);
}

static void follow_slots(const tracer *walk, const hcen_guile_call *call,
                         const hcen_guile_frame *frame) {
  for (const union scm_vm_stack_element *each = frame->sp; each < frame->fp;
       each++) {
    if (!is_child(walk, each->as_bits)) continue;
    size_t slot = frame->fp == call->outermost.fp
                      ? (size_t)(frame->fp - each - 1)
                      : SIZE_MAX;
    hcen_trace_edge(walk->trace, edge_of_slot(call, slot, each->as_ptr),
                    each->as_ptr);
  }
}

static void visit_stack(const tracer *walk, const hcen_guile_stack *stack) {
  hcen_guile_vote vote = {.identity = hcen_guile_frame_identity(0)};
  for (hcen_guile_call call = {0}; hcen_guile_next_call(stack, &call);) {
    hcen_guile_cast_vote(&vote, &call);
    hcen_trace_count(walk->trace, call.identity, call.bytes, 1);
    for (hcen_guile_frame frame = call.innermost; frame.fp < call.next.fp;
         hcen_guile_to_caller(&frame))
      follow_slots(walk, &call, &frame);
  }
  hcen_trace_count(walk->trace, vote.identity, stack->dynamic_bytes, 0);
  for (size_t i = 0; i < stack->dynamic_bytes / sizeof(scm_t_bits); i++)
    follow(walk, 0, stack->dynamic_stack[i]);
  hcen_trace_edge(walk->trace, 0, stack->thread->interrupt.thread);
}

/* A local variable and a stack are no blocks, so their root stands for them. */
static void visit(void *context, hcen_trace *trace, const void *object,
                  uint32_t position) {
  (void)trace;
  tracer *walk = context;
  const hcen_guile_root *root = object;
  uintptr_t offset = (uintptr_t)object - (uintptr_t)walk->roots.items;
  if (offset >= walk->roots.count * sizeof *root) {
    visit_block(walk, object, position);
  } else if (root->rank == HCEN_THREADS) {
    visit_stack(walk, root->object);
  } else {
    follow(walk, edge_to_local(root->edge, true, root->object),
           (scm_t_bits)root->object);
  }
}

/* ---- From the roots ---- */

static void trace_from(const tracer *walk, uint64_t link, const void *object) {
  hcen_trace_root(walk->trace, link, object);
  hcen_trace_run(walk->trace);
}

static void trace_if_new(const tracer *walk, uint64_t link, const void *block) {
  if (!hcen_trace_has_reached(walk->trace, block) &&
      !hcen_guile_is_compilers(block))
    trace_from(walk, link, block);
}

/* Returns how many there were. */
static size_t trace_variables_and_threads(tracer *walk) {
  const hcen_guile_root *roots = walk->roots.items;
  size_t i = 0;
  for (; i < walk->roots.count && roots[i].rank < HCEN_MODULES; i++) {
    walk->takes_only_the_rest = roots[i].rank == HCEN_THREADS;
    bool is_block =
        roots[i].rank != HCEN_THREADS && roots[i].rank != HCEN_LOCAL_VARIABLES;
    trace_from(walk, roots[i].link, is_block ? roots[i].object : &roots[i]);
  }
  return i;
}

/* Constants, and the variables that compiled code has looked up. */
static void trace_constants(const tracer *walk) {
  size_t count;
  hcen_guile_image *const *images = hcen_guile_images(&count);
  for (size_t i = 0; i < count; i++) {
    scm_t_bits word;
    for (hcen_bytes rest = images[i]->data;
         hcen_bytes_take(&rest, &word, sizeof word);)
      if (is_child(walk, word))
        trace_if_new(walk, walk->constants_link, (const void *)word);
  }
}

static void trace_leftover(void *block, size_t bytes, void *context) {
  (void)bytes;
  const tracer *walk = context;
  if (!hcen_guile_is_stale(walk->stale, block))
    trace_if_new(walk, walk->leftover_link, block);
}

static void *trace_with_lock(void *context) {
  tracer *walk = context;
  size_t first_module = trace_variables_and_threads(walk);
  walk->takes_only_the_rest = true;
  for (size_t i = first_module; i < walk->roots.count; i++)
    trace_if_new(walk, walk->roots.items[i].link, walk->roots.items[i].object);
  trace_constants(walk);
  GC_enumerate_reachable_objects_inner(trace_leftover, walk);
  while (hcen_trace_again(walk->trace)) trace_variables_and_threads(walk);
  return NULL;
}

void hcen_guile_trace(hcen_census *census, const hcen_guile_modules *modules,
                      const hcen_guile_stacks *stacks,
                      const hcen_guile_stale *stale) {
  tracer walk = {
      .stacks = stacks,
      .stale = stale,
      .roots = hcen_guile_find_roots(modules, stacks),
      .constants_link = hcen_guile_root_link("compiled code"),
      .leftover_link = hcen_guile_root_link("C code and the collector")};
  hcen_trace_config config = {
      .size = sizeof config,
      .visit = visit,
      .context = &walk,
      .granule = 2 * sizeof(SCM),
      .chain_limit = CHAIN_LIMIT,
      .edges_only = true,
      .shared = true,
      .memory_limit =
          (size_t)hcen_monitor_options(hcen_guile.monitor)->memory_limit,
      .survivors = hcen_guile_survivors()};
  walk.trace = hcen_trace_begin(census, &config);
  if (walk.trace) GC_call_with_alloc_lock(trace_with_lock, &walk);
  hcen_trace_end(walk.trace);
  hcen_set_flags(census,
                 HCEN_FRAME_ESTIMATED |
                     (walk.roots.incomplete ? HCEN_FRAME_OVERFLOWED : 0));
  hcen_guile_roots_free(&walk.roots);
}

#include "adapters/scheme/guile/heap/holders.h"

#include <stdlib.h>

#include "adapters/scheme/guile/heap/compiler.h"
#include "adapters/scheme/guile/heap/links.h"
#include "adapters/scheme/guile/heap/objects.h"
#include "adapters/scheme/guile/memory.h"
#include "adapters/scheme/guile/sampling/survivors.h"

enum { CHAIN_LIMIT = 8, SLICE_WORDS = 1024 };

/* The order in which roots claim objects. */
typedef enum root_rank {
  USERS_DATA,
  USERS_PROCEDURES,
  THREADS,
  LIBRARY_VARIABLES,
  RUNTIME_VARIABLES,
  MODULES
} root_rank;

typedef struct heap_root {
  root_rank rank;
  uint64_t link;
  const void *object; /* For a thread, its hcen_guile_stack. */
} heap_root;

typedef struct tracer {
  hcen_trace *trace;
  const hcen_guile_stacks *stacks;
  heap_root *roots;
  size_t root_count, root_capacity;
  /* Only its own root may claim one of these. Else the first variable to lead
   * to a module, or to another variable's value, would own all that it holds.
   */
  hcen_word_table reserved;
  uint64_t runtime_link, constants_link, leftover_link;
  /* The roots that come last hold everything, and share nothing of note. */
  bool takes_only_the_rest;
  bool incomplete;
} tracer;

/* ---- Visiting ---- */

static bool is_child(const tracer *walk, scm_t_bits word) {
  const void *block = (const void *)word;
  return hcen_guile_may_be_block(word) &&
         !(walk->takes_only_the_rest &&
           hcen_trace_has_reached(walk->trace, block)) &&
         hcen_guile_is_block(word) && !hcen_blocks_have(&walk->reserved, block);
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

static void visit_block(const tracer *walk, const void *start, size_t slice) {
  hcen_guile_block block = hcen_guile_block_at(start);
  if (hcen_guile_is_unused(&block) ||
      hcen_guile_is_of_stacks(walk->stacks, &block))
    return;
  hcen_guile_object object = hcen_guile_identify(&block);
  hcen_trace_count(walk->trace, object.identity, slice ? 0 : block.bytes,
                   !slice);
  scm_t_bits scratch[2];
  hcen_guile_words words = hcen_guile_strong_words(&block, scratch);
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

static void follow_slots(const tracer *walk, const hcen_guile_call *call,
                         const hcen_guile_frame *frame) {
  const hcen_guile_frame *owner = &call->outermost;
  for (const union scm_vm_stack_element *each = frame->sp; each < frame->fp;
       each++) {
    if (!is_child(walk, each->as_bits)) continue;
    size_t slot =
        frame->fp == owner->fp ? (size_t)(frame->fp - each - 1) : SIZE_MAX;
    hcen_trace_edge(
        walk->trace,
        call->is_users ? hcen_guile_frame_link(owner->address, slot) : 0,
        each->as_ptr);
  }
}

/* Its frames are visited one by one, from the outermost in. So what a loop
 * holds is not charged to whichever procedure it has passed that to. */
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

static void visit(void *context, hcen_trace *trace, const void *object,
                  uint32_t position) {
  (void)trace;
  const tracer *walk = context;
  uintptr_t offset = (uintptr_t)object - (uintptr_t)walk->stacks->items;
  if (offset < walk->stacks->count * sizeof(hcen_guile_stack)) {
    visit_stack(walk, object);
  } else {
    visit_block(walk, object, position);
  }
}

/* ---- Roots ---- */

static void reserve(tracer *walk, const void *block) {
  walk->incomplete |= !hcen_blocks_add(&walk->reserved, block);
}

static void add_root(tracer *walk, root_rank rank, uint64_t link,
                     const void *object) {
  if (!HCEN_MAKE_ROOM(walk->roots, walk->root_count, walk->root_capacity)) {
    walk->incomplete = true;
    return;
  }
  walk->roots[walk->root_count++] = (heap_root){rank, link, object};
  if (rank != THREADS) reserve(walk, object);
}

static void add_variable(tracer *walk, const hcen_guile_variable *variable,
                         uint64_t module_link) {
  hcen_guile_origin origin = variable->module->origin;
  SCM value = variable->value;
  bool is_procedure = SCM_PROGRAM_P(value);
  if (SCM_MODULEP(value) || scm_is_true(scm_macro_p(value)) ||
      (is_procedure && origin == HCEN_GUILE_RUNTIME) ||
      hcen_guile_is_compilers(SCM_UNPACK_POINTER(value)))
    return;
  root_rank rank = origin == HCEN_GUILE_RUNTIME   ? RUNTIME_VARIABLES
                   : origin == HCEN_GUILE_LIBRARY ? LIBRARY_VARIABLES
                   : is_procedure                 ? USERS_PROCEDURES
                                                  : USERS_DATA;
  add_root(walk, rank, hcen_guile_variable_link(variable, module_link),
           SCM_UNPACK_POINTER(value));
}

static void add_module(tracer *walk, SCM module, uint64_t link) {
  if (!SCM_MODULEP(module)) return;
  if (hcen_guile_is_compilers(SCM_UNPACK_POINTER(module))) {
    reserve(walk, SCM_UNPACK_POINTER(module));
  } else {
    add_root(walk, MODULES, link, SCM_UNPACK_POINTER(module));
  }
}

/* Links are the same in every run, and addresses and hash tables are not. */
static int compare_roots(const void *left, const void *right) {
  const heap_root *one = left, *other = right;
  if (one->rank != other->rank) return one->rank < other->rank ? -1 : 1;
  return (one->link > other->link) - (one->link < other->link);
}

static void find_roots(tracer *walk, const hcen_guile_modules *modules) {
  size_t variable = 0;
  for (size_t i = 0; i < modules->count; i++) {
    const hcen_guile_module *module = &modules->items[i];
    uint64_t link = hcen_guile_module_link(module);
    size_t first = variable;
    for (; variable < modules->variable_count &&
           modules->variables[variable].module == module;
         variable++)
      add_variable(walk, &modules->variables[variable], link);
    if (module->origin == HCEN_GUILE_RUNTIME ||
        (variable == first && !module->file && !SCM_MODULEP(module->interface)))
      link = walk->runtime_link;
    add_module(walk, module->object, link);
    add_module(walk, module->interface, link);
  }
  for (size_t i = 0; i < walk->stacks->count; i++) {
    const hcen_guile_stack *stack = &walk->stacks->items[i];
    add_root(walk, THREADS, hcen_guile_thread_link(stack), stack);
    reserve(walk, stack->thread->interrupt.thread);
  }
  if (walk->roots)
    qsort(walk->roots, walk->root_count, sizeof *walk->roots, compare_roots);
}

static void trace_from(const tracer *walk, uint64_t link, const void *object) {
  hcen_trace_root(walk->trace, link, object);
  hcen_trace_run(walk->trace);
}

/* Constants, and the variables that compiled code has looked up. */
static void trace_constants(const tracer *walk) {
  size_t count;
  hcen_guile_image *const *images = hcen_guile_images(&count);
  for (size_t i = 0; i < count; i++) {
    scm_t_bits word;
    for (hcen_bytes rest = images[i]->data;
         hcen_bytes_take(&rest, &word, sizeof word);)
      if (is_child(walk, word) && !hcen_guile_is_compilers((const void *)word))
        trace_from(walk, walk->constants_link, (const void *)word);
  }
}

static void trace_leftover(void *block, size_t bytes, void *context) {
  (void)bytes;
  const tracer *walk = context;
  if (!hcen_trace_has_reached(walk->trace, block) &&
      !hcen_guile_is_compilers(block))
    trace_from(walk, walk->leftover_link, block);
}

/* Returns how many there were. */
static size_t trace_variables_and_threads(const tracer *walk) {
  size_t i = 0;
  for (; i < walk->root_count && walk->roots[i].rank < MODULES; i++)
    trace_from(walk, walk->roots[i].link, walk->roots[i].object);
  return i;
}

static void *trace_with_lock(void *context) {
  tracer *walk = context;
  size_t first_module = trace_variables_and_threads(walk);
  walk->takes_only_the_rest = true;
  for (size_t i = first_module; i < walk->root_count; i++)
    if (!hcen_trace_has_reached(walk->trace, walk->roots[i].object))
      trace_from(walk, walk->roots[i].link, walk->roots[i].object);
  trace_constants(walk);
  GC_enumerate_reachable_objects_inner(trace_leftover, walk);
  walk->takes_only_the_rest = false;
  while (hcen_trace_again(walk->trace)) trace_variables_and_threads(walk);
  return NULL;
}

void hcen_guile_trace(hcen_census *census, const hcen_guile_modules *modules,
                      const hcen_guile_stacks *stacks) {
  tracer walk = {
      .stacks = stacks,
      .runtime_link = hcen_guile_root_link("Guile's modules"),
      .constants_link = hcen_guile_root_link("compiled code"),
      .leftover_link = hcen_guile_root_link("C code and the collector")};
  find_roots(&walk, modules);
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
  bool incomplete =
      walk.incomplete || modules->incomplete || stacks->incomplete;
  hcen_set_flags(
      census, HCEN_FRAME_ESTIMATED | (incomplete ? HCEN_FRAME_OVERFLOWED : 0));
  hcen_guile_free(walk.roots);
  hcen_word_table_clear(&walk.reserved);
}

#include "adapters/scheme/guile/heap/roots.h"

#include <stdlib.h>

#include "adapters/scheme/guile/heap/compiler.h"
#include "adapters/scheme/guile/heap/links.h"

static void reserve(hcen_guile_roots *roots, const void *block) {
  roots->incomplete |= !hcen_blocks_add(&roots->reserved, block);
}

static void add_root(hcen_guile_roots *roots, hcen_guile_root root) {
  if (HCEN_MAKE_ROOM(roots->items, roots->count, roots->capacity)) {
    roots->items[roots->count++] = root;
  } else {
    roots->incomplete = true;
  }
}

static void add_reserved(hcen_guile_roots *roots, hcen_guile_rank rank,
                         uint64_t link, SCM value) {
  const void *block = SCM_UNPACK_POINTER(value);
  add_root(roots,
           (hcen_guile_root){.rank = rank, .link = link, .object = block});
  reserve(roots, block);
}

/* ---- Modules ---- */

static void add_variable(hcen_guile_roots *roots,
                         const hcen_guile_variable *variable,
                         uint64_t module_link) {
  hcen_guile_origin origin = variable->module->origin;
  SCM value = variable->value;
  bool is_procedure = SCM_PROGRAM_P(value);
  if (SCM_MODULEP(value) || scm_is_true(scm_macro_p(value)) ||
      (is_procedure && origin == HCEN_GUILE_RUNTIME) ||
      hcen_guile_is_compilers(SCM_UNPACK_POINTER(value)))
    return;
  hcen_guile_rank rank = origin == HCEN_GUILE_RUNTIME   ? HCEN_RUNTIME_VARIABLES
                         : origin == HCEN_GUILE_LIBRARY ? HCEN_LIBRARY_VARIABLES
                         : is_procedure                 ? HCEN_USERS_PROCEDURES
                                                        : HCEN_USERS_DATA;
  add_reserved(roots, rank, hcen_guile_variable_link(variable, module_link),
               value);
}

static void add_module(hcen_guile_roots *roots, SCM module, uint64_t link) {
  if (!SCM_MODULEP(module)) return;
  if (hcen_guile_is_compilers(SCM_UNPACK_POINTER(module))) {
    reserve(roots, SCM_UNPACK_POINTER(module));
  } else {
    add_reserved(roots, HCEN_MODULES, link, module);
  }
}

static void add_modules(hcen_guile_roots *roots,
                        const hcen_guile_modules *modules) {
  uint64_t runtime_link = hcen_guile_root_link("Guile's modules");
  size_t variable = 0;
  for (size_t i = 0; i < modules->count; i++) {
    const hcen_guile_module *module = &modules->items[i];
    uint64_t link = hcen_guile_module_link(module);
    size_t first = variable;
    for (; variable < modules->variable_count &&
           modules->variables[variable].module == module;
         variable++)
      add_variable(roots, &modules->variables[variable], link);
    if (module->origin == HCEN_GUILE_RUNTIME ||
        (variable == first && !module->file))
      link = runtime_link;
    add_module(roots, module->object, link);
    add_module(roots, module->interface, link);
  }
}

/* ---- Threads ---- */

static void add_locals(hcen_guile_roots *roots, uint64_t thread_link,
                       const hcen_guile_frame *frame, uint64_t depth) {
  for (const union scm_vm_stack_element *each = frame->sp; each < frame->fp;
       each++) {
    if (!hcen_guile_is_block(each->as_bits)) continue;
    hcen_guile_local local =
        hcen_guile_frame_local(frame->address, (size_t)(frame->fp - each - 1));
    if (local.binding)
      add_root(roots, (hcen_guile_root){HCEN_LOCAL_VARIABLES, thread_link,
                                        each->as_ptr, local.link,
                                        depth << 32 | local.binding});
  }
}

/* The variable that was bound first claims first. So a chain stays the same
 * whatever the thread is doing with a part of that value at the moment. */
static void add_thread(hcen_guile_roots *roots, const hcen_guile_stack *stack) {
  enum { OUTER_FRAMES = 32 };
  uint64_t link = hcen_guile_thread_link(stack);
  hcen_guile_frame outer[OUTER_FRAMES];
  size_t count = 0;
  for (hcen_guile_call call = {0}; hcen_guile_next_call(stack, &call);)
    if (call.is_users) outer[count++ % OUTER_FRAMES] = call.outermost;
  for (size_t depth = 0; depth < count && depth < OUTER_FRAMES; depth++)
    add_locals(roots, link, &outer[(count - 1 - depth) % OUTER_FRAMES], depth);
  add_root(roots, (hcen_guile_root){
                      .rank = HCEN_THREADS, .link = link, .object = stack});
  reserve(roots, stack->thread->interrupt.thread);
}

/* ---- Their order ---- */

static int compare(uint64_t one, uint64_t other) {
  return (one > other) - (one < other);
}

/* Links are the same in every run, and addresses and hash tables are not. */
static int compare_roots(const void *left, const void *right) {
  const hcen_guile_root *one = left, *other = right;
  if (one->rank != other->rank) return compare(one->rank, other->rank);
  if (one->order != other->order) return compare(one->order, other->order);
  return compare(one->link, other->link);
}

hcen_guile_roots hcen_guile_find_roots(const hcen_guile_modules *modules,
                                       const hcen_guile_stacks *stacks) {
  hcen_guile_roots roots = {.incomplete =
                                modules->incomplete || stacks->incomplete};
  add_modules(&roots, modules);
  for (size_t i = 0; i < stacks->count; i++)
    add_thread(&roots, &stacks->items[i]);
  if (roots.items)
    qsort(roots.items, roots.count, sizeof *roots.items, compare_roots);
  return roots;
}

void hcen_guile_roots_free(hcen_guile_roots *roots) {
  hcen_guile_free(roots->items);
  hcen_word_table_clear(&roots->reserved);
}

#include "adapters/lua/heap/walker.h"

/* A variable's memo follows those of its code's upvalues. */
enum { SLOT_SHIFT = 9, POSITION_SHIFT = 18, MOST_POSITIONS = 1 << 14 };

typedef struct thread_visit {
  hcen_lua_walker *walker;
  hcen_node node; /* Zero for the main thread, whose slots are roots. */
  hcen_lua_scope scope;
  uint64_t to_temporary;
} thread_visit;

static uint64_t link_variable(const thread_visit *visit,
                              const hcen_lua_frame *frame, size_t slot,
                              hcen_lua_variable variable, const void *held) {
  hcen_lua_walker *walker = visit->walker;
  const hcen_lua_place *made = hcen_lua_birthplace(walker->config.births, held);
  if (made)
    return hcen_lua_link_variable(&walker->names, visit->scope, variable.name,
                                  *made);
  uint32_t variant = (uint32_t)variable.position << POSITION_SHIFT |
                     (uint32_t)(slot + 1) << SLOT_SHIFT | visit->scope;
  hcen_lua_memo *memo = hcen_lua_memo_for(&walker->names, frame->code, variant);
  if (variable.position < MOST_POSITIONS &&
      hcen_lua_remembers(memo, frame->code, variant))
    return memo->identity;
  int line = variable.position
                 ? hcen_lua_line_at(frame->code, variable.position - 1)
                 : hcen_lua_read_code(frame->code).line;
  uint64_t link = hcen_lua_link_variable(
      &walker->names, visit->scope, variable.name,
      hcen_lua_place_in(walker->config.program, frame->code, line));
  if (variable.position < MOST_POSITIONS)
    *memo = (hcen_lua_memo){
        .address = frame->code, .variant = variant, .identity = link};
  return link;
}

static size_t list_variables(const hcen_lua_frame *frame,
                             hcen_lua_variable *variables) {
  if (!frame->code || frame->position < 0 || frame->end < frame->variables)
    return 0;
  size_t count =
      hcen_lua_list_variables(frame->code, frame->position, variables);
  size_t slots = (size_t)(frame->end - frame->variables);
  return count < slots ? count : slots;
}

static void reach_variables(const thread_visit *visit,
                            const hcen_lua_frame *frame) {
  hcen_lua_variable variables[HCEN_LUA_MOST_VARIABLES];
  size_t count = list_variables(frame, variables);
  if (count) hcen_lua_learn_code(visit->walker->config.program, frame->code);
  for (size_t slot = 0; slot < count; slot++) {
    /* An inner block's variable, such as a loop's, often has in hand for a
     * moment what an outer one keeps. */
    if (visit->scope == HCEN_LUA_ROOT_LOCAL && slot > 0 &&
        variables[slot].end_position < variables[slot - 1].end_position)
      hcen_lua_drain(visit->walker);
    const void *held = hcen_lua_object_in(frame->variables + slot);
    /* A loop's hidden variables begin with a bracket. */
    if (held && variables[slot].name[0] != '(')
      hcen_lua_reach(visit->walker, visit->node,
                     link_variable(visit, frame, slot, variables[slot], held),
                     held);
  }
}

/* A temporary is no holder of what has another. */
static void reach_temporaries(const thread_visit *visit,
                              const hcen_lua_thread *thread) {
  for (const hcen_lua_value *slot = thread->stack; slot < thread->top; slot++) {
    const void *held = hcen_lua_object_in(slot);
    if (held && !hcen_lua_has_reached(visit->walker, held))
      hcen_lua_reach(visit->walker, visit->node, visit->to_temporary, held);
  }
}

static const hcen_lua_frame *truly(const hcen_lua_walker *walker,
                                   const hcen_lua_frame *frame) {
  return frame->call == walker->running.call ? &walker->running : frame;
}

static hcen_lua_thread count_thread(hcen_lua_walker *walker,
                                    const lua_State *object, hcen_node node) {
  hcen_lua_thread thread = hcen_lua_read_thread(object);
  hcen_lua_count(walker, node, walker->names.plain[HCEN_LUA_THREAD],
                 thread.bytes);
  hcen_lua_own(walker, node, thread.block);
  hcen_lua_own(walker, node, thread.stack);
  return thread;
}

void hcen_lua_visit_thread(hcen_lua_walker *walker, const hcen_lua_item *item) {
  hcen_lua_thread thread = count_thread(walker, item->object, item->node);
  if (HCEN_LUA_LISTS_THREADS && !walker->config.frames && !walker->earlier)
    hcen_lua_add_thread(walker->config.threads, thread.block);
  hcen_lua_follow(walker, item, HCEN_LUA_TO_ENVIRONMENT, thread.globals);
  if (!thread.stack) return; /* It is being made. */
  thread_visit visit = {walker, item->node, HCEN_LUA_LOCAL,
                        walker->names.links[HCEN_LUA_TO_TEMPORARY]};
  hcen_lua_frame frame;
  for (bool has_frame =
           walker->trace && hcen_lua_innermost_frame(item->object, &frame);
       has_frame; has_frame = hcen_lua_outer_frame(&frame))
    reach_variables(&visit, truly(walker, &frame));
  reach_temporaries(&visit, &thread);
}

static void list_frames(hcen_lua_walker *walker) {
  hcen_lua_frame frame;
  for (bool has_frame = hcen_lua_innermost_frame(walker->main, &frame);
       has_frame; has_frame = hcen_lua_outer_frame(&frame)) {
    hcen_lua_frame *kept =
        hcen_lua_append(walker, &walker->frames, sizeof *kept);
    if (kept) *kept = *truly(walker, &frame);
  }
}

void hcen_lua_visit_main_thread(hcen_lua_walker *walker, hcen_node node) {
  hcen_lua_thread thread = count_thread(walker, walker->main, node);
  thread_visit visit = {walker, 0, HCEN_LUA_ROOT_LOCAL,
                        walker->names.links[HCEN_LUA_FROM_STACK]};
  if (walker->trace) list_frames(walker);
  /* Outermost first: those frames last, so their claims stay the same. */
  for (size_t i = walker->frames.count; i > 0; i--) {
    reach_variables(&visit, (hcen_lua_frame *)walker->frames.items + i - 1);
    hcen_lua_drain(walker);
  }
  reach_temporaries(&visit, &thread);
  hcen_lua_drain(walker);
}

#include "examples/scheme/runtime/interpreter.h"

#include "examples/scheme/runtime/calls.h"
#include "examples/scheme/runtime/errors.h"
#include "examples/scheme/runtime/objects.h"
#include "examples/scheme/runtime/safe_point.h"
#include "examples/scheme/runtime/stack.h"
#include "examples/scheme/runtime/symbols.h"

/* The registers stay in the processor only if all their users are inlined. */
#define INLINE static inline __attribute__((always_inline))
#define RARELY(condition) __builtin_expect(!!(condition), 0)

/* A working copy of the running frame. It points into code and into the stack,
 * so it is saved before anything that might move them, and loaded after. */
typedef struct registers {
  const code_object *code;
  const uint32_t *next;
  stack_frame *frame;
  value *locals;
  value *top;
} registers;

/* Set once the program redefines a primitive that has a shortcut. */
static bool shortcuts_broken;

INLINE void save(const registers *r) {
  r->frame->resume = (uint32_t)(r->next - r->code->words);
  stack.frame = r->frame;
  stack.top = r->top;
  current_site = r->frame->site;
}

INLINE void enter_frame(registers *r, stack_frame *frame) {
  r->frame = frame;
  r->code = closure_code(frame->closure);
  r->next = r->code->words + frame->resume;
  r->locals = stack.values + frame->base;
}

INLINE void load(registers *r) {
  enter_frame(r, stack.frame);
  r->top = stack.top;
}

INLINE uint32_t operand(registers *r) { return *r->next++; }
INLINE void push(registers *r, value v) { *r->top++ = v; }
INLINE value pop(registers *r) { return *--r->top; }

/* Code without sites keeps the one that it was called from. */
INLINE void move_to(registers *r, site_id site) {
  if (site != NO_SITE) r->frame->site = site;
}

INLINE void stop_at_safe_point(registers *r) {
  save(r);
  run_safe_point();
  load(r);
}

/* There is one after each allocation and each primitive. */
INLINE void safe_point(registers *r) {
  if (RARELY(safe_point_requested())) stop_at_safe_point(r);
}

/* ---- Variables ---- */

/* Takes the site operand of an instruction that needs a variable's value. */
INLINE value defined(registers *r, value contents, uint32_t name) {
  site_id site = operand(r);
  if (RARELY(contents == UNDEFINED)) {
    move_to(r, site);
    save(r);
    fail_on(numbered_symbol(name), "undefined variable:");
  }
  return contents;
}

INLINE void push_global(registers *r) {
  global_id global = operand(r);
  push(r, defined(r, globals[global].contents, global / NAME_SPACES));
}

INLINE void store_global(registers *r, global_id global) {
  if (globals[global].has_shortcut) shortcuts_broken = true;
  globals[global].contents = pop(r);
}

INLINE void set_global(registers *r) {
  global_id global = operand(r);
  defined(r, globals[global].contents, global / NAME_SPACES);
  store_global(r, global);
}

INLINE void define_global(registers *r) {
  global_id global = operand(r);
  globals[global].definition = operand(r);
  store_global(r, global);
}

INLINE void box(registers *r) {
  value *slot = &r->locals[operand(r)];
  move_to(r, operand(r));
  save(r);
  *slot = make_object(TYPE_BOX, slot, 1);
  safe_point(r);
}

INLINE void unbox(registers *r) {
  value contents = slots(pop(r))[0];
  push(r, defined(r, contents, operand(r)));
}

INLINE void set_box(registers *r) {
  value target = pop(r);
  slots(target)[0] = pop(r);
}

INLINE void slide(registers *r) {
  value kept = pop(r);
  r->top -= operand(r);
  push(r, kept);
}

/* ---- Control ---- */

INLINE void jump_if(registers *r, bool taken) {
  uint32_t distance = operand(r);
  if (taken) r->next += distance;
}

INLINE void make_closure(registers *r) {
  size_t count = operand(r);
  move_to(r, operand(r));
  save(r);
  r->top -= count;
  push(r, make_object(TYPE_CLOSURE, r->top, count));
  safe_point(r);
}

INLINE void ensure_room(registers *r, size_t count) {
  if (RARELY((size_t)(stack.values_end - r->top) < count ||
             r->frame + 1 == stack.frames_end)) {
    save(r);
    stack_reserve(count);
    load(r);
  }
}

/* The new frame starts with its caller's site: see move_to. */
INLINE void enter_closure(registers *r, size_t count, bool is_tail) {
  ensure_room(r, closure_code(r->top[-1])->frame_slots);
  value closure = pop(r);
  value *given = r->top - count;
  if (is_tail) {
    r->top = r->locals;
    for (size_t i = 0; i < count; i++) push(r, given[i]);
  } else {
    r->frame->resume = (uint32_t)(r->next - r->code->words);
    r->frame[1].site = r->frame->site;
    r->frame++;
    r->frame->base = (size_t)(given - stack.values);
    r->locals = given;
  }
  r->frame->closure = closure;
  r->code = closure_code(closure);
  r->next = r->code->words;
}

INLINE void call(registers *r, bool is_tail) {
  size_t count = operand(r);
  move_to(r, operand(r));
  while (!is(r->top[-1], TYPE_CLOSURE)) {
    size_t native_count = count;
    save(r);
    bool returned = call_native(&native_count);
    load(r);
    safe_point(r);
    if (returned) return;
    count = native_count;
  }
  const code_object *code = closure_code(r->top[-1]);
  if (RARELY(count != code->required || code->takes_rest)) {
    save(r);
    count = adapt_arguments(count);
    load(r);
    safe_point(r);
  }
  enter_closure(r, count, is_tail);
}

/* Returns false when there is no frame left to return to. */
INLINE bool return_to_caller(registers *r) {
  r->next++;
  value result = pop(r);
  r->top = r->locals;
  if (RARELY(r->frame - 1 == stack.frames)) {
    stack.frame = stack.frames;
    stack.top = stack.values;
    if (stack.saved == NIL) return false;
    stack_restore_frame();
    load(r);
  } else {
    enter_frame(r, r->frame - 1);
  }
  push(r, result);
  return true;
}

/* ---- Shortcuts ---- */

/* Replaces `count` arguments with the result of the call that follows. */
INLINE void shortcut(registers *r, size_t count, value result) {
  if (RARELY(shortcuts_broken)) return;
  r->top -= count;
  push(r, result);
  r->next += SHORTCUT_SKIPS;
}

INLINE void fixnum_shortcut(registers *r, opcode op) {
  if (RARELY(!is_fixnum(r->top[-2] & r->top[-1]))) return;
  int64_t a = fixnum_value(r->top[-2]);
  int64_t b = fixnum_value(r->top[-1]);
  if (op == OP_ADD && fits_fixnum(a + b)) shortcut(r, 2, fixnum(a + b));
  if (op == OP_SUBTRACT && fits_fixnum(a - b)) shortcut(r, 2, fixnum(a - b));
  if (op == OP_LESS) shortcut(r, 2, boolean(a < b));
  if (op == OP_GREATER) shortcut(r, 2, boolean(a > b));
  if (op == OP_AT_MOST) shortcut(r, 2, boolean(a <= b));
  if (op == OP_AT_LEAST) shortcut(r, 2, boolean(a >= b));
  if (op == OP_SAME_NUMBER) shortcut(r, 2, boolean(a == b));
}

INLINE void pair_shortcut(registers *r, size_t slot) {
  if (is_pair(r->top[-1])) shortcut(r, 1, slots(r->top[-1])[slot]);
}

INLINE void vector_shortcut(registers *r) {
  value vector = r->top[-2];
  size_t index = (size_t)fixnum_value(r->top[-1]);
  if (is(vector, TYPE_VECTOR) && is_fixnum(r->top[-1]) &&
      index < length_of(vector)) {
    shortcut(r, 2, slots(vector)[index]);
  }
}

/* ---- The loop ---- */

/* Makes the present call or return a safe point, so that time is charged to the
 * procedure that spent it. Returns the instruction. */
INLINE opcode stop_before_instruction(registers *r) {
  opcode op = (opcode)r->next[-1];
  move_to(r, r->next[op == OP_RETURN ? 0 : 1]);
  stop_at_safe_point(r);
  return op;
}

/* Not inlined into `run`, whose setjmp would keep the registers in memory. */
static __attribute__((noinline)) void interpret(void) {
  /* clang-format off */
  static const void *const handlers[OPCODES] = {
      [OP_CONSTANT] = &&constant_op,
      [OP_LOCAL] = &&local_op,
      [OP_CAPTURED] = &&captured_op,
      [OP_SELF] = &&self_op,
      [OP_GLOBAL] = &&global_op,
      [OP_SET_LOCAL] = &&set_local_op,
      [OP_SET_GLOBAL] = &&set_global_op,
      [OP_DEFINE_GLOBAL] = &&define_global_op,
      [OP_BOX] = &&box_op,
      [OP_UNBOX] = &&unbox_op,
      [OP_SET_BOX] = &&set_box_op,
      [OP_POP] = &&pop_op,
      [OP_SLIDE] = &&slide_op,
      [OP_JUMP] = &&jump_op,
      [OP_JUMP_IF_FALSE] = &&jump_if_false_op,
      [OP_CLOSURE] = &&closure_op,
      [OP_CALL] = &&call_op,
      [OP_TAIL_CALL] = &&tail_call_op,
      [OP_RETURN] = &&return_op,
      [OP_ADD] = &&add_op,
      [OP_SUBTRACT] = &&subtract_op,
      [OP_LESS] = &&less_op,
      [OP_GREATER] = &&greater_op,
      [OP_AT_MOST] = &&at_most_op,
      [OP_AT_LEAST] = &&at_least_op,
      [OP_SAME_NUMBER] = &&same_number_op,
      [OP_EQ] = &&eq_op,
      [OP_NOT] = &&not_op,
      [OP_IS_NULL] = &&is_null_op,
      [OP_IS_PAIR] = &&is_pair_op,
      [OP_CAR] = &&car_op,
      [OP_CDR] = &&cdr_op,
      [OP_VECTOR_REF] = &&vector_ref_op,
  };
  use_handlers(handlers, &&stop);
  registers working;
  registers *r = &working;
  load(r);
  for (;;) {
    goto *handler_for((opcode)operand(r));
    stop: goto *handlers[stop_before_instruction(r)];
    constant_op: push(r, slots(r->code->constants)[operand(r)]); continue;
    local_op: push(r, r->locals[operand(r)]); continue;
    captured_op: push(r, slots(r->frame->closure)[operand(r)]); continue;
    self_op: push(r, r->frame->closure); continue;
    global_op: push_global(r); continue;
    set_local_op: r->locals[operand(r)] = pop(r); continue;
    set_global_op: set_global(r); continue;
    define_global_op: define_global(r); continue;
    box_op: box(r); continue;
    unbox_op: unbox(r); continue;
    set_box_op: set_box(r); continue;
    pop_op: pop(r); continue;
    slide_op: slide(r); continue;
    jump_op: jump_if(r, true); continue;
    jump_if_false_op: jump_if(r, pop(r) == FALSE); continue;
    closure_op: make_closure(r); continue;
    call_op: call(r, false); continue;
    tail_call_op: call(r, true); continue;
    return_op: if (!return_to_caller(r)) return; continue;
    add_op: fixnum_shortcut(r, OP_ADD); continue;
    subtract_op: fixnum_shortcut(r, OP_SUBTRACT); continue;
    less_op: fixnum_shortcut(r, OP_LESS); continue;
    greater_op: fixnum_shortcut(r, OP_GREATER); continue;
    at_most_op: fixnum_shortcut(r, OP_AT_MOST); continue;
    at_least_op: fixnum_shortcut(r, OP_AT_LEAST); continue;
    same_number_op: fixnum_shortcut(r, OP_SAME_NUMBER); continue;
    eq_op: shortcut(r, 2, boolean(r->top[-2] == r->top[-1])); continue;
    not_op: shortcut(r, 1, boolean(r->top[-1] == FALSE)); continue;
    is_null_op: shortcut(r, 1, boolean(r->top[-1] == NIL)); continue;
    is_pair_op: shortcut(r, 1, boolean(is_pair(r->top[-1]))); continue;
    car_op: pair_shortcut(r, 0); continue;
    cdr_op: pair_shortcut(r, 1); continue;
    vector_ref_op: vector_shortcut(r); continue;
  }
  /* clang-format on */
}

/* Begins a call whose `count` arguments are on the stack. */
static void push_frame(value closure, size_t count) {
  stack_reserve(closure_code(closure)->frame_slots);
  size_t base = (size_t)(stack.top - stack.values) - count;
  *++stack.frame = (stack_frame){closure, base, 0, current_site};
}

void run(value thunk) {
  jmp_buf recovery;
  push_frame(thunk, 0);
  if (setjmp(recovery)) {
    /* As if the failed instruction had called `raise`, which never returns. */
    stack_push(pending_error);
    push_frame(library_value("raise"), 1);
  }
  error_recovery = &recovery;
  interpret();
  error_recovery = NULL;
}

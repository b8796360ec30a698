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

/* There is one before each call and each return, so that time is charged to
 * the procedure that spent it, and one after each allocation. */
INLINE void safe_point(registers *r) {
  if (RARELY(safe_point_requested())) {
    save(r);
    run_safe_point();
    load(r);
  }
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
  }
  safe_point(r);
  enter_closure(r, count, is_tail);
}

/* Returns false when there is no frame left to return to. */
INLINE bool return_to_caller(registers *r) {
  move_to(r, operand(r));
  safe_point(r);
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

/* Not inlined into `run`, whose setjmp would keep the registers in memory. */
static __attribute__((noinline)) void interpret(void) {
  registers working;
  registers *r = &working;
  load(r);
  for (;;) {
    /* clang-format off */
    switch ((opcode)operand(r)) {
      case OP_CONSTANT: push(r, slots(r->code->constants)[operand(r)]); break;
      case OP_LOCAL: push(r, r->locals[operand(r)]); break;
      case OP_CAPTURED: push(r, slots(r->frame->closure)[operand(r)]); break;
      case OP_SELF: push(r, r->frame->closure); break;
      case OP_GLOBAL: push_global(r); break;
      case OP_SET_LOCAL: r->locals[operand(r)] = pop(r); break;
      case OP_SET_GLOBAL: set_global(r); break;
      case OP_DEFINE_GLOBAL: define_global(r); break;
      case OP_BOX: box(r); break;
      case OP_UNBOX: unbox(r); break;
      case OP_SET_BOX: set_box(r); break;
      case OP_POP: pop(r); break;
      case OP_SLIDE: slide(r); break;
      case OP_JUMP: jump_if(r, true); break;
      case OP_JUMP_IF_FALSE: jump_if(r, pop(r) == FALSE); break;
      case OP_CLOSURE: make_closure(r); break;
      case OP_CALL: call(r, false); break;
      case OP_TAIL_CALL: call(r, true); break;
      case OP_RETURN: if (return_to_caller(r)) break; return;
      case OP_ADD: fixnum_shortcut(r, OP_ADD); break;
      case OP_SUBTRACT: fixnum_shortcut(r, OP_SUBTRACT); break;
      case OP_LESS: fixnum_shortcut(r, OP_LESS); break;
      case OP_GREATER: fixnum_shortcut(r, OP_GREATER); break;
      case OP_AT_MOST: fixnum_shortcut(r, OP_AT_MOST); break;
      case OP_AT_LEAST: fixnum_shortcut(r, OP_AT_LEAST); break;
      case OP_SAME_NUMBER: fixnum_shortcut(r, OP_SAME_NUMBER); break;
      case OP_EQ: shortcut(r, 2, boolean(r->top[-2] == r->top[-1])); break;
      case OP_NOT: shortcut(r, 1, boolean(r->top[-1] == FALSE)); break;
      case OP_IS_NULL: shortcut(r, 1, boolean(r->top[-1] == NIL)); break;
      case OP_IS_PAIR: shortcut(r, 1, boolean(is_pair(r->top[-1]))); break;
      case OP_CAR: pair_shortcut(r, 0); break;
      case OP_CDR: pair_shortcut(r, 1); break;
      case OP_VECTOR_REF: vector_shortcut(r); break;
      default: __builtin_unreachable();
    }
    /* clang-format on */
  }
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

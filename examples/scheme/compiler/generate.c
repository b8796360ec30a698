#include "examples/scheme/compiler/generate.h"

#include <stdlib.h>
#include <string.h>

#include "examples/scheme/compiler/scopes.h"
#include "examples/scheme/runtime/code.h"
#include "examples/scheme/runtime/memory.h"
#include "examples/scheme/runtime/objects.h"

/* The code of one function, as it is written. */
typedef struct emitter {
  function *function;
  ARRAY(uint32_t) words;
  ARRAY(value) constants;
  ARRAY(variable *) captured;
  uint32_t depth; /* Of the frame's slots, here. */
  uint32_t deepest;
} emitter;

/* Each node leaves one value on the stack, or in tail position returns it. */
static void emit_node(emitter *e, const node *n, bool is_tail);

static void emit_word(emitter *e, size_t word) {
  APPEND(e->words, (uint32_t)word);
}

/* `growth` is what the instruction does to the stack's depth. */
static void emit0(emitter *e, opcode op, int64_t growth) {
  emit_word(e, op);
  e->depth = (uint32_t)(e->depth + growth);
  if (e->depth > e->deepest) e->deepest = e->depth;
}

static void emit1(emitter *e, opcode op, int64_t growth, size_t operand) {
  emit0(e, op, growth);
  emit_word(e, operand);
}

static void emit2(emitter *e, opcode op, int64_t growth, size_t operand,
                  site_id site) {
  emit1(e, op, growth, operand);
  emit_word(e, site);
}

static void emit_constant(emitter *e, value constant) {
  emit1(e, OP_CONSTANT, 1, e->constants.count);
  APPEND(e->constants, constant);
}

/* Returns the place that the jump leaves from, for `land`. */
static size_t emit_jump(emitter *e, opcode op, int64_t growth) {
  emit1(e, op, growth, 0);
  return e->words.count;
}

static void land(emitter *e, size_t jump) {
  e->words.items[jump - 1] = (uint32_t)(e->words.count - jump);
}

/* ---- Variables ---- */

static size_t capture(emitter *e, variable *v) {
  size_t index = 0;
  while (index < e->captured.count && e->captured.items[index] != v) index++;
  if (index == e->captured.count) APPEND(e->captured, v);
  return CLOSURE_FIRST_CAPTURED + index;
}

/* Pushes the variable's value, or its box if it has one. */
static void emit_location(emitter *e, variable *v) {
  if (v->owner == e->function) {
    emit1(e, OP_LOCAL, 1, v->slot);
  } else if (v->self == e->function && !v->is_boxed) {
    emit0(e, OP_SELF, 1);
  } else {
    emit1(e, OP_CAPTURED, 1, capture(e, v));
  }
}

static void emit_local(emitter *e, const node *n) {
  emit_location(e, n->variable);
  if (n->variable->is_boxed) {
    value name = strip_aliases(n->variable->name);
    emit2(e, OP_UNBOX, 0, symbol_number(name), n->site);
  }
}

static void emit_assignment(emitter *e, const node *n) {
  emit_node(e, n->children, false);
  if (n->kind != NODE_SET_LOCAL) {
    opcode op = n->kind == NODE_SET_GLOBAL ? OP_SET_GLOBAL : OP_DEFINE_GLOBAL;
    emit2(e, op, -1, n->global, n->site);
  } else if (n->variable->is_boxed) {
    emit_location(e, n->variable);
    emit0(e, OP_SET_BOX, -2);
  } else {
    emit1(e, OP_SET_LOCAL, -1, n->variable->slot);
  }
  emit_constant(e, UNSPECIFIED);
}

static void emit_boxes(emitter *e, const variable *first, site_id site) {
  for (const variable *v = first; v; v = v->next) {
    if (v->is_boxed) emit2(e, OP_BOX, 0, v->slot, site);
  }
}

static void emit_let(emitter *e, const node *n, bool is_tail) {
  uint32_t depth = e->depth;
  for (variable *v = n->variable; v; v = v->next) {
    v->slot = e->depth;
    if (v->initial) {
      emit_node(e, v->initial, false);
    } else {
      emit_constant(e, UNDEFINED);
    }
  }
  uint32_t count = e->depth - depth;
  emit_boxes(e, n->variable, n->site);
  emit_node(e, n->children, is_tail);
  if (!is_tail && count > 0) emit1(e, OP_SLIDE, 0, count);
  e->depth = depth + 1;
}

/* ---- Control ---- */

static void emit_if(emitter *e, const node *test, bool is_tail) {
  emit_node(e, test, false);
  size_t to_alternative = emit_jump(e, OP_JUMP_IF_FALSE, -1);
  emit_node(e, test->next, is_tail);
  size_t to_end = emit_jump(e, OP_JUMP, -1);
  land(e, to_alternative);
  emit_node(e, test->next->next, is_tail);
  land(e, to_end);
}

static void emit_sequence(emitter *e, const node *step, bool is_tail) {
  for (; step->next; step = step->next) {
    emit_node(e, step, false);
    emit0(e, OP_POP, -1);
  }
  emit_node(e, step, is_tail);
}

static void emit_shortcut(emitter *e, global_id global, size_t count) {
  static const struct {
    const char *name;
    size_t count;
    opcode op;
  } shortcuts[] = {
      {"+", 2, OP_ADD},         {"-", 2, OP_SUBTRACT},
      {"<", 2, OP_LESS},        {">", 2, OP_GREATER},
      {"<=", 2, OP_AT_MOST},    {">=", 2, OP_AT_LEAST},
      {"=", 2, OP_SAME_NUMBER}, {"eq?", 2, OP_EQ},
      {"not", 1, OP_NOT},       {"null?", 1, OP_IS_NULL},
      {"pair?", 1, OP_IS_PAIR}, {"car", 1, OP_CAR},
      {"cdr", 1, OP_CDR},       {"vector-ref", 2, OP_VECTOR_REF},
  };
  value callee = globals[global].contents;
  if (!is_primitive(callee)) return;
  for (size_t i = 0; i < COUNT_OF(shortcuts); i++) {
    if (shortcuts[i].count == count &&
        strcmp(shortcuts[i].name, as_primitive(callee)->name) == 0) {
      globals[global].has_shortcut = true;
      emit0(e, shortcuts[i].op, 0);
    }
  }
}

static void emit_call(emitter *e, const node *n, bool is_tail) {
  const node *callee = n->children;
  uint32_t count = 0;
  for (const node *given = callee->next; given; given = given->next, count++) {
    emit_node(e, given, false);
  }
  if (callee->kind == NODE_GLOBAL) emit_shortcut(e, callee->global, count);
  emit_node(e, callee, false);
  emit2(e, is_tail ? OP_TAIL_CALL : OP_CALL, -(int64_t)count, count, n->site);
}

/* ---- Functions ---- */

static value make_code(const emitter *e) {
  const function *f = e->function;
  if (f->site) current_site = f->site;
  value constants =
      make_object(TYPE_VECTOR, e->constants.items, e->constants.count);
  size_t word_bytes = e->words.count * sizeof *e->words.items;
  value made =
      allocate(TYPE_CODE, sizeof(code_object) - sizeof(object) + word_bytes);
  code_object *code = (code_object *)made;
  code->constants = constants;
  code->name = f->name;
  code->required = f->required;
  code->frame_slots = e->deepest;
  code->takes_rest = f->takes_rest;
  code->has_sites = f->body->site != NO_SITE;
  memcpy(code->words, e->words.items, word_bytes);
  return made;
}

/* Leaves what the function captures in the emitter, for the caller to free. */
static value emit_function(emitter *e) {
  for (variable *v = e->function->parameters; v; v = v->next) {
    v->slot = e->depth++;
  }
  emit_boxes(e, e->function->parameters, e->function->body->site);
  emit_node(e, e->function->body, true);
  value code = make_code(e);
  free(e->words.items);
  free(e->constants.items);
  return code;
}

static void name_captured(const emitter *e) {
  if (!e->function->site || e->captured.count == 0) return;
  slot_name *names = allocate_zeroed(e->captured.count * sizeof *names);
  for (size_t i = 0; i < e->captured.count; i++) {
    const variable *v = e->captured.items[i];
    names[i] = (slot_name){symbol_number(strip_aliases(v->name)), v->site};
  }
  site_info *lambda = site_at(e->function->site);
  lambda->captured = names;
  lambda->captured_count = (uint32_t)e->captured.count;
}

static void emit_lambda(emitter *e, function *f) {
  emitter inner = {.function = f};
  emit_constant(e, emit_function(&inner));
  name_captured(&inner);
  size_t count = inner.captured.count;
  for (size_t i = 0; i < count; i++) emit_location(e, inner.captured.items[i]);
  emit2(e, OP_CLOSURE, -(int64_t)count, CLOSURE_FIRST_CAPTURED + count,
        f->site);
  free(inner.captured.items);
}

static void emit_node(emitter *e, const node *n, bool is_tail) {
  switch (n->kind) {
    case NODE_IF:
      emit_if(e, n->children, is_tail);
      return;
    case NODE_SEQUENCE:
      emit_sequence(e, n->children, is_tail);
      return;
    case NODE_LET:
      emit_let(e, n, is_tail);
      return;
    case NODE_CONSTANT:
      emit_constant(e, n->constant);
      break;
    case NODE_LOCAL:
      emit_local(e, n);
      break;
    case NODE_GLOBAL:
      emit2(e, OP_GLOBAL, 1, n->global, n->site);
      break;
    case NODE_SET_LOCAL:
    case NODE_SET_GLOBAL:
    case NODE_DEFINE_GLOBAL:
      emit_assignment(e, n);
      break;
    case NODE_LAMBDA:
      emit_lambda(e, n->function);
      break;
    case NODE_CALL:
      emit_call(e, n, is_tail);
      break;
  }
  if (is_tail) emit1(e, OP_RETURN, 0, n->site);
}

value generate(function *whole) {
  emitter e = {.function = whole};
  return emit_function(&e);
}

/* Compiled code, and the procedures that the interpreter can call. */
#ifndef SCHEME_RUNTIME_CODE_H
#define SCHEME_RUNTIME_CODE_H

#include "examples/scheme/runtime/value.h"

/* Instructions of a stack machine. Each is a word, followed by a word for each
 * operand named here. */
typedef enum opcode {
  OP_CONSTANT,      /* index: pushes a constant */
  OP_LOCAL,         /* slot: pushes a slot of this frame */
  OP_CAPTURED,      /* index: pushes a variable kept in the closure */
  OP_SELF,          /* pushes the running closure */
  OP_GLOBAL,        /* global, site: pushes its contents */
  OP_SET_LOCAL,     /* slot: pops into it */
  OP_SET_GLOBAL,    /* global, site: pops into it */
  OP_DEFINE_GLOBAL, /* global, site: the same, but it need not exist */
  OP_BOX,           /* slot, site: puts the slot's contents in a box */
  OP_UNBOX,         /* symbol, site: replaces a box with its contents */
  OP_SET_BOX,       /* pops a box, then its new contents */
  OP_POP,
  OP_SLIDE,         /* count: drops so many from under the top */
  OP_JUMP,          /* distance */
  OP_JUMP_IF_FALSE, /* distance: pops the test */
  OP_CLOSURE,       /* count, site: pops the code and the captured variables */
  OP_CALL,          /* count, site: pops the procedure and its arguments */
  OP_TAIL_CALL,     /* count, site: the same; always followed by OP_RETURN */
  OP_RETURN,        /* site */
  /* A shortcut comes just before the OP_GLOBAL and the call of a common
   * primitive. In the easy case it does their work and skips them. */
  OP_ADD,
  OP_SUBTRACT,
  OP_LESS,
  OP_GREATER,
  OP_AT_MOST,
  OP_AT_LEAST,
  OP_SAME_NUMBER,
  OP_EQ,
  OP_NOT,
  OP_IS_NULL,
  OP_IS_PAIR,
  OP_CAR,
  OP_CDR,
  OP_VECTOR_REF
} opcode;

enum { OPCODES = OP_VECTOR_REF + 1, SHORTCUT_SKIPS = 6 };

typedef struct code_object {
  uintptr_t header;
  value constants; /* A vector. */
  value name;      /* A symbol, or FALSE. */
  uint32_t required;
  uint32_t frame_slots; /* The most that it keeps on the stack. */
  bool takes_rest;
  bool has_sites;
  uint32_t words[];
} code_object;

enum { CLOSURE_CODE, CLOSURE_FIRST_CAPTURED };

static inline const code_object *closure_code(value closure) {
  return (const code_object *)slots(closure)[CLOSURE_CODE];
}

/* A primitive's arguments, which lie on the stack. */
typedef struct arguments {
  const value *at;
  size_t count;
} arguments;

enum { MANY = INT32_MAX };

typedef struct primitive {
  const char *name;
  value (*call)(arguments args);
  uint32_t fewest, most;
  int variant; /* Tells apart primitives that share a function. */
} primitive;

static inline bool is_primitive(value v) {
  return (v & TAG_MASK) == TAG_PRIMITIVE;
}
static inline value primitive_value(const primitive *p) {
  return (value)p | TAG_PRIMITIVE;
}
static inline const primitive *as_primitive(value v) {
  return (const primitive *)(v - TAG_PRIMITIVE);
}

#endif

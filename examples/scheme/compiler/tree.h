/* What the compiler knows about one top-level form. No collection happens
 * while it works, so these structures may hold values. */
#ifndef SCHEME_COMPILER_TREE_H
#define SCHEME_COMPILER_TREE_H

#include "examples/scheme/runtime/symbols.h"

typedef struct node node;
typedef struct function function;

typedef struct variable {
  struct variable *next; /* In its scope. */
  value name;
  site_id site;
  value macro; /* FALSE for a true variable. */
  function *owner;
  function *self; /* The lambda that defines it, which need not capture it. */
  node *initial;  /* For one that `let` binds. */
  bool is_ready;  /* Code analysed from now on runs after its definition. */
  /* Closures and continuations copy variables, so one that may change after
   * that is kept in a box. */
  bool is_boxed;
  uint32_t slot;
} variable;

struct function {
  value name; /* A symbol, or FALSE. */
  site_id site;
  variable *parameters;
  uint32_t required;
  bool takes_rest;
  node *body;
};

typedef enum node_kind {
  NODE_CONSTANT,      /* constant */
  NODE_LOCAL,         /* variable */
  NODE_GLOBAL,        /* global */
  NODE_SET_LOCAL,     /* variable; child: the value */
  NODE_SET_GLOBAL,    /* global; child: the value */
  NODE_DEFINE_GLOBAL, /* global; child: the value */
  NODE_IF,            /* children: test, consequent, alternative */
  NODE_LAMBDA,        /* function */
  NODE_SEQUENCE,      /* children */
  NODE_LET,           /* variable, the first of its scope; child: the body */
  NODE_CALL           /* children: the procedure, then its arguments */
} node_kind;

struct node {
  node_kind kind;
  site_id site;
  node *children;
  node *next; /* Among its parent's children. */
  union {
    value constant;
    variable *variable;
    global_id global;
    function *function;
  };
};

/* Frees the last compilation's memory, however it ended, and returns the
 * function that stands for the whole form. */
function *begin_compilation(void);

/* Zeroed memory that lasts until the next compilation. */
void *tree_allocate(size_t bytes);

/* The compiler recurses on the C stack. These bracket each level, so that
 * endless nesting is an error and not a crash. */
void descend(void);
void ascend(void);

#endif

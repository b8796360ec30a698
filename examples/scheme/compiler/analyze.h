/* Turns forms into trees. analyze.c has expressions and the simple special
 * forms; bindings.c has those that bind variables. */
#ifndef SCHEME_COMPILER_ANALYZE_H
#define SCHEME_COMPILER_ANALYZE_H

#include "examples/scheme/compiler/scopes.h"

/* Where in the program a form stands. */
typedef struct context {
  scope *scope;
  bool has_sites;
  site_id form;      /* The nearest text, as the reader marked it. */
  site_id site;      /* The same, with its procedure: what code carries. */
  site_id enclosing; /* What encloses the forms within this one. */
} context;

/* Moves to the text at `form`, and makes that the current site. */
context locate(context c, site_id form);

typedef enum special_form {
  FORM_QUOTE,
  FORM_IF,
  FORM_SET,
  FORM_BEGIN,
  FORM_LAMBDA,
  FORM_LET,
  FORM_DEFINE,
  FORM_DEFINE_SYNTAX,
  FORM_LET_SYNTAX,
  FORM_LETREC_SYNTAX,
  NOT_SPECIAL
} special_form;

/* Expands `*form` until it is not a macro use, moves `*c` to it, and checks
 * its length. */
special_form expand_head(context *c, value *form);

node *analyze(context c, value form);

/* Analyses the form in the car of `pair`. */
node *analyze_element(context c, value pair);

node *make_node(context c, node_kind kind, node *children);
node *make_constant(context c, value constant);
node *make_reference(context c, variable *referred);

/* Each takes a whole special form of a right length. */
node *analyze_lambda(context c, value form);
node *analyze_let(context c, value form);
node *analyze_let_syntax(context c, value form);
node *analyze_letrec_syntax(context c, value form);
node *analyze_define(context c, value form);
node *analyze_define_syntax(context c, value form);

#endif

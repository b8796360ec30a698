/* What each identifier means where it is used.
 *
 * Macros are hygienic by renaming. Each identifier that a template inserts
 * becomes a fresh alias. Only the same alias can bind it; if none does, it
 * means what the original meant where the macro was defined. */
#ifndef SCHEME_COMPILER_SCOPES_H
#define SCHEME_COMPILER_SCOPES_H

#include "examples/scheme/compiler/tree.h"

/* A macro is used only within the scope that defined it, so that scope's level
 * is enough to find it. The top level's is its name space. */
typedef struct scope {
  struct scope *outer;
  int64_t level;
  function *function;
  variable *variables; /* In the order of their binding. */
} scope;

scope *top_scope(function *whole, name_space space);
scope *inner_scope(scope *outer, function *owner);

/* NULL if this very scope does not bind the identifier. */
variable *find_variable(const scope *in, value identifier);

/* Fails if it is not an identifier, or is already bound here. */
variable *bind_variable(scope *in, value identifier);

typedef struct meaning {
  variable *local; /* NULL for a global. */
  global_id global;
} meaning;

/* Leaves out the scopes above `level`. */
meaning resolve_at(const scope *in, int64_t level, value identifier);
meaning resolve(const scope *in, value identifier);

/* The macro or special form that `head` names, or FALSE. */
value syntax_named(const scope *in, value head);

bool is_identifier(value v);
value make_alias(value identifier, int64_t level);

/* The form as plain data, with symbols in place of aliases. */
value strip_aliases(value form);

#endif

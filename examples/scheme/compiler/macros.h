/* syntax-rules. */
#ifndef SCHEME_COMPILER_MACROS_H
#define SCHEME_COMPILER_MACROS_H

#include "examples/scheme/compiler/scopes.h"

/* `specification` is a whole (syntax-rules ...) form. */
value make_macro(value specification, const scope *definition);

/* The pairs that it makes are stamped with the current site, so that an
 * expansion is found where the macro was used. */
value expand_macro(value macro, value form, const scope *use);

/* Fails at the current site. */
_Noreturn void bad_syntax(value form);

#endif

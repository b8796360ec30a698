/* Compiles a form in two passes: analyze.c expands its macros and makes a tree,
 * and generate.c turns the tree into code. */
#ifndef SCHEME_COMPILER_COMPILER_H
#define SCHEME_COMPILER_COMPILER_H

#include "examples/scheme/runtime/symbols.h"

/* Gives the library the special forms: `lambda`, `if` and so on. */
void define_special_forms(void);

/* Returns a closure of no arguments. `form` must not be circular. With
 * `has_sites`, it must be the datum that was just read from a source file. */
value compile(value form, name_space space, bool has_sites);

#endif

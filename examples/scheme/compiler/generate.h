/* Turns trees into code. */
#ifndef SCHEME_COMPILER_GENERATE_H
#define SCHEME_COMPILER_GENERATE_H

#include "examples/scheme/compiler/tree.h"

/* The code of a function that captures nothing. */
value generate(function *whole);

#endif

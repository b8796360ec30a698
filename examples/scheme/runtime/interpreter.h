/* Runs compiled code. */
#ifndef SCHEME_RUNTIME_INTERPRETER_H
#define SCHEME_RUNTIME_INTERPRETER_H

#include "examples/scheme/runtime/value.h"

/* Calls a closure of no arguments on the empty stack, and returns when the
 * stack is empty again. Objects may move. */
void run(value thunk);

#endif

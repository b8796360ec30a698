/* A precise copying collector, after Cheney. Every object moves, code too. */
#ifndef SCHEME_RUNTIME_COLLECTOR_H
#define SCHEME_RUNTIME_COLLECTOR_H

#include "examples/scheme/runtime/value.h"

/* Call it only where no C variable holds an object. Afterwards the heap's
 * blocks hold the live objects and nothing else. */
void collect(void);

void visit_roots(root_visitor visit);

#endif

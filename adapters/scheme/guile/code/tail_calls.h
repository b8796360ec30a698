/* Finds the line of a tail call, which leaves no frame. `hash-set!` and its kin
 * are often called so, and theirs is the line to blame. */
#ifndef HCEN_GUILE_TAIL_CALLS_H
#define HCEN_GUILE_TAIL_CALLS_H

#include <stdint.h>

/* A frame of the user's waits at `caller`, and the next runs other code, at
 * `callee`. If it had called a procedure of the user's, and just one tail call
 * leads from there to that code, gives the call's address; else `caller`. */
uintptr_t hcen_guile_last_call(uintptr_t caller, uintptr_t callee);

#endif

/* Names the variables of a stack frame and of a closure.
 *
 * The compiler says which slot each value is in, but calls most of them by
 * names of its own, such as `tmp`. So a name is believed only if the source
 * binds it there. Otherwise the instruction that made the value has a source
 * position, and that lies in the clause that binds it. */
#ifndef HCEN_GUILE_LOCALS_H
#define HCEN_GUILE_LOCALS_H

#include "adapters/scheme/guile/code/places.h"

/* The `form` of each result is the name where it is bound, or zero. */

/* For a slot of the frame that waits at `address`. It may be a copy of one of
 * the closure's variables. */
hcen_guile_position hcen_guile_frame_variable(uintptr_t address, uint32_t slot,
                                              bool *is_captured);

/* For a word of a closure whose code is at `code`. */
hcen_guile_position hcen_guile_closure_variable(uintptr_t code, uint32_t word);

#endif

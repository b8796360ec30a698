/* Reads data, nested to any depth. */
#ifndef SCHEME_RUNTIME_READER_H
#define SCHEME_RUNTIME_READER_H

#include "examples/scheme/runtime/ports.h"

/* The next datum, or END_OF_FILE.
 *
 * From a source file, each list's pairs are stamped with a site for its text,
 * which is how the compiler learns where a form was written. A pair that holds
 * a symbol on a later line gets the symbol's own. `current_site` is left at the
 * whole datum. */
value read_datum(port_state *port);

#endif

/* Telling the program's own text from its users' data. */
#ifndef HCEN_GHC_CONSTANTS_H
#define HCEN_GHC_CONSTANTS_H

#include <stddef.h>

/* Finds the read-only parts of the program and its libraries. */
void hcen_ghc_find_constants(void);

/* The length of the longest start of `text` that is a string constant there, or
 * zero. It neither locks nor allocates; one thread at a time may call it. */
size_t hcen_ghc_constant_prefix(const char *text);

#endif

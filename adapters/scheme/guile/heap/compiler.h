/* Keeps Guile's compiler apart from the program. A run loads it only if a file
 * has not been compiled before, and should look the same either way. */
#ifndef HCEN_GUILE_COMPILER_H
#define HCEN_GUILE_COMPILER_H

#include "adapters/scheme/guile/heap/modules.h"
#include "adapters/scheme/guile/threads/threads.h"

/* Whether the calling thread is compiling a file in order to load it. */
bool hcen_guile_is_compiling(hcen_guile_thread *thread);

/* Finds the blocks that only the compiler holds, if a file has been loaded
 * since the last call. Collections must be disabled. */
void hcen_guile_find_compiler(const hcen_guile_modules *modules);

bool hcen_guile_is_compilers(const void *block);

#endif

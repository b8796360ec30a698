/* Tells the names that are part of the program from symbols that it made while
 * running, which may be its users' data. */
#ifndef HCEN_GUILE_VOCABULARY_H
#define HCEN_GUILE_VOCABULARY_H

#include "adapters/scheme/guile/code/files.h"
#include "adapters/scheme/guile/recording.h"

#define HCEN_GUILE_NO_NAME "[*]"

/* Takes in the images and files that have been found since the last call. */
void hcen_guile_learn_vocabulary(void);

/* Gives the symbol's text if it is a constant of a compiled file or a word of a
 * source file that was loaded, or if data is recorded; else HCEN_GUILE_NO_NAME.
 * Returns the nearest to the user's of the origins of those files. */
hcen_guile_origin hcen_guile_name(SCM symbol, char out[HCEN_GUILE_TEXT]);

/* Whether a name from evaluated code may be recorded, by the same rule. */
bool hcen_guile_may_name(const char *name);

#endif

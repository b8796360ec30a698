/* What to tell a person about figures that are inexact or lack provenance. */
#ifndef HCEN_TOOL_ADVICE_H
#define HCEN_TOOL_ADVICE_H

#include "lib/profile/profile.h"

/* Sentences on how to get source lines into a profile like this one; NULL if it
 * has some, or nothing would help. */
const char *advice_on_source_lines(const hcen_profile *profile);

/* Prints a line for each HCEN_FRAME_ flag, after a blank one. */
void print_inexactness(unsigned flags);

#endif

/* Paths with the places where links were left out. */
#ifndef HCEN_PROFILE_GAPS_H
#define HCEN_PROFILE_GAPS_H

#include "lib/profile/naming.h"

/* Stands for the missing links. It is in no catalog, and its name is "...". */
extern const hcen_identity hcen_gap;

/* As hcen_stack_load, with `hcen_gap` at each such place. */
bool hcen_stack_load_with_gaps(hcen_stack *stack, const hcen_path_node *path);

#endif

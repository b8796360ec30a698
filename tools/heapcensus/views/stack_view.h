/* One stack, or one chain of holders, for a person. */
#ifndef HCEN_TOOL_STACK_VIEW_H
#define HCEN_TOOL_STACK_VIEW_H

#include "heapcensus/read.h"

/* Prints a line for each frame, outermost first, with its source and
 * expression; a run of one frame takes one line. `object`, unless it is NULL,
 * is what the path leads to. Returns the exit status. */
int print_stack(const hcen_path_node *path, const hcen_identity *object);

#endif

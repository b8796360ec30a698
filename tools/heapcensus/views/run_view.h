/* What `run` prints of the profiles that it has recorded. */
#ifndef HCEN_TOOL_RUN_VIEW_H
#define HCEN_TOOL_RUN_VIEW_H

#include "tools/heapcensus/launch/process.h"

/* Returns the exit status. */
int print_run(const word_list *files, bool as_json);

#endif

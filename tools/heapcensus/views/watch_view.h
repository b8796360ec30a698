/* One update of `watch`. */
#ifndef HCEN_TOOL_WATCH_VIEW_H
#define HCEN_TOOL_WATCH_VIEW_H

#include "lib/findings/findings.h"

/* Redraws a terminal, or prints a line of JSON. Returns the exit status. */
int print_progress(hcen_profile *profile, const hcen_findings *findings,
                   bool wants_json);

#endif

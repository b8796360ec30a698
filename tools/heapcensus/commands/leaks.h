/* The flags that say what is asked of a profile, for each command that shows
 * findings. */
#ifndef HCEN_TOOL_LEAKS_H
#define HCEN_TOOL_LEAKS_H

#include "lib/findings/findings.h"
#include "tools/heapcensus/cli/command.h"

/* clang-format off */
#define SOURCE_FLAG \
  {"source", FLAG_TEXT, "FOLDER", "look for source files here first", 0}

#define IGNORE_FLAGS \
  {"ignore", FLAG_TEXT, "NAME", \
   "set aside the suspect of this name; may be repeated", 0}, \
  {"ignore-file", FLAG_TEXT, "FILE", \
   "the same for each line of a file; # starts a comment line", 0}
/* clang-format on */

/* From whichever of --from, --to, --source, --ignore and --ignore-file the
 * command has. Prints why it failed, and returns the exit status. Free the
 * request either way. */
int read_request(const invocation *call, hcen_profile *profile,
                 hcen_request *request);
void free_request(hcen_request *request);

#endif

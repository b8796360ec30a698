/* Opening profiles for a command that has PROFILE_FLAGS. */
#ifndef HCEN_TOOL_PROFILES_H
#define HCEN_TOOL_PROFILES_H

#include "lib/profile/profile.h"
#include "tools/heapcensus/cli/command.h"

/* Opens a profile that prints its warnings and progress as it is read. On
 * failure prints why and returns NULL. */
hcen_profile *open_profile(const invocation *call, const char *path);

/* The same, and asks for the provenance of `id` even if no frame uses it. */
hcen_profile *open_profile_for_id(const invocation *call, const char *path,
                                  const char *id);

/* Closes a profile, which may be NULL, and returns the exit status: `status`
 * if that is a failure, or else what the state of the file calls for. */
int close_profile(const invocation *call, hcen_profile *profile, int status);

/* Prints a warning that the library gives. */
void relay_warning(void *context, const char *message);

/* As hcen_profile_scan, and returns the exit status. */
int scan_profile(hcen_profile *profile);

/* If `pair[0]` is folded stacks with two counts, makes `pair` the earlier and
 * the later run, to be closed in that order. Returns the exit status. */
int split_two_counts(hcen_profile *pair[2]);

/* Opens the first operand, calls `use` and closes it. */
int with_profile(const invocation *call,
                 int (*use)(const invocation *call, hcen_profile *profile));

#endif

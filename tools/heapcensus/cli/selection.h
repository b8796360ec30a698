/* The flags that choose a series, a value, a frame and a window. */
#ifndef HCEN_TOOL_SELECTION_H
#define HCEN_TOOL_SELECTION_H

#include "lib/profile/snapshot.h"
#include "lib/query/grouping.h"
#include "tools/heapcensus/cli/command.h"

/* clang-format off */
#define BY_FLAG \
  {"by", FLAG_CHOICE, HCEN_GROUP_KEY_NAMES, \
   "what to group by; the default, site, is name and source line", 0}

#define SERIES_FLAGS \
  {"series", FLAG_TEXT, "NAME", \
   "heap, holders, allocations, stacks, process, or any that info lists", 0}, \
  {"value", FLAG_TEXT, "NAME", \
   "the value to rank by, such as bytes, objects or ticks", 0}

#define TIME_FLAGS \
  {"at", FLAG_TEXT, "WHEN", \
   "the frame to use: peak (the default), first, last, or the nearest to " \
   "a time in seconds or to a marker", 0}, \
  {"from", FLAG_TEXT, "WHEN", "start at this time or marker", 0}, \
  {"to", FLAG_TEXT, "WHEN", "end at this time or marker", 0}
/* clang-format on */

/* Each of these prints why it failed, and returns the exit status. Naming a
 * marker costs a pass over the profile. */

/* From --series, --value, --at, --from and --to. */
int read_selection(const invocation *call, hcen_profile *profile,
                   hcen_selection *selection);

/* Sets `at` and `at_ns` from any one flag, if it was given. If it names a
 * marker, `at` becomes `near_marker`. */
int read_moment(const invocation *call, const char *name,
                hcen_moment near_marker, hcen_profile *profile,
                hcen_selection *selection);

/* The key that --by names, or else the usual one for the series. A key that
 * needs a path narrows `selection` to the series that have one. */
hcen_group_key read_group_key(const invocation *call,
                              hcen_selection *selection);

#endif

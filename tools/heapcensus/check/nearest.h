/* The names in a profile that are most like a mistyped one. */
#ifndef HCEN_TOOL_NEAREST_H
#define HCEN_TOOL_NEAREST_H

#include "lib/profile/profile.h"
#include "lib/query/grouping.h"

/* Appends a few of the labels that `key` gives the buckets of a series, each in
 * quotes; nothing if it has none. */
void append_nearest(hcen_buffer *out, const hcen_profile *profile,
                    const char *series, hcen_group_key key, const char *typed);

#endif

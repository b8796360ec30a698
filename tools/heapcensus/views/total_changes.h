/* The figures that `diff` compares beside its rows: each value of a gauge, and
 * with a heap, the resident size and the waste. */
#ifndef HCEN_TOOL_TOTAL_CHANGES_H
#define HCEN_TOOL_TOTAL_CHANGES_H

#include "lib/query/diff.h"
#include "lib/text/json.h"
#include "lib/text/table.h"

typedef struct total_change {
  const char *name;
  const char *unit;
  uint64_t values[2]; /* By side. */
} total_change;

typedef struct total_changes {
  total_change items[HCEN_MAX_VALUE_COLUMNS + 1];
  size_t count;
} total_changes;

/* Takes only what both profiles have. */
void find_total_changes(hcen_profile *const profiles[2],
                        const hcen_selection selections[2],
                        const hcen_diff *diff, total_changes *changes);

/* Each does nothing if there are none. The first returns the exit status. */
int print_total_changes(const total_changes *changes);
void write_total_changes(hcen_json *json, const total_changes *changes);

hcen_style style_of_change(uint64_t before, uint64_t after);

/* "before", "after" and "change". */
void write_change(hcen_json *json, const uint64_t values[2]);

#endif

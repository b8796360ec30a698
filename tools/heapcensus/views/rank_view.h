/* How `top` and `diff` show snapshots and groups, in text and in JSON. */
#ifndef HCEN_TOOL_RANK_VIEW_H
#define HCEN_TOOL_RANK_VIEW_H

#include "lib/query/ranking.h"
#include "lib/text/json.h"
#include "lib/text/table.h"
#include "lib/text/units.h"
#include "tools/heapcensus/cli/command.h"

/* clang-format off */
#define LIMIT_FLAG \
  {"limit", FLAG_COUNT, "N", \
   "show N rows, or all for 0; the default is 20, and all in JSON", 'n'}
/* clang-format on */

/* How many of `count` rows --limit lets through. */
size_t rows_to_show(const invocation *call, size_t count);

/* As hcen_format_value, for a snapshot of this `scale`. */
hcen_figure format_figure(const hcen_value_column *kind, uint64_t value,
                          uint64_t scale);

/* Prints "12.0 KiB", "1,200 objects" or "3.00 MiB allocated". */
void print_amount(const hcen_value_column *kind, uint64_t value,
                  uint64_t scale);

/* A column titled with a value's name. */
void add_value_column(hcen_table *table, const char *name);

/* The columns that name a group, and their cells. A NULL `rank` stands for the
 * rows left out, and is called `rest`. */
void add_group_columns(hcen_table *table, hcen_group_key key);
void add_group_cells(hcen_table *table, hcen_group_key key,
                     const hcen_rank *rank, const char *rest);

/* "name", which is the label unless the group is a site or one bucket, and the
 * provenance that all members share. */
void write_group(hcen_json *json, hcen_group_key key, const hcen_rank *rank,
                 const hcen_series_info *series);

/* The frame and window of a snapshot that has a series, and its totals. */
void write_snapshot(hcen_json *json, const hcen_snapshot *snapshot);

#endif

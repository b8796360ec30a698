/* One series as a table and a flame graph: the page's `Breakdown` type in
 * page/data.js. */
#ifndef HCEN_REPORT_BREAKDOWN_DATA_H
#define HCEN_REPORT_BREAKDOWN_DATA_H

#include "lib/profile/snapshot.h"
#include "lib/text/json.h"

/* Writes one element of an array. False without memory. */
bool hcen_write_breakdown_data(hcen_json *json, const hcen_snapshot *snapshot);

#endif

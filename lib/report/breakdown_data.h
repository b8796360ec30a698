/* A series by site and by path, as the page's `Breakdown` type in page/data.js.
 */
#ifndef HCEN_REPORT_BREAKDOWN_DATA_H
#define HCEN_REPORT_BREAKDOWN_DATA_H

#include "lib/report/survey.h"

/* Makes a pass and writes an element of an array. The page's room is shared
 * among `runs`. */
hcen_status hcen_write_breakdown_data(hcen_json *json, hcen_profile *profile,
                                      const hcen_series_info *series,
                                      hcen_series_size size, size_t runs,
                                      hcen_error *error);

#endif

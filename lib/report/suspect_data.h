/* What each suspect holds over time, and where its rows are, as the page's
 * `Holding` type in page/data.js. */
#ifndef HCEN_REPORT_SUSPECT_DATA_H
#define HCEN_REPORT_SUSPECT_DATA_H

#include "lib/findings/findings.h"
#include "lib/text/json.h"

/* Makes a pass, if there are suspects, and writes the member "holdings". `heap`
 * may be NULL. */
hcen_status hcen_write_suspect_data(hcen_json *json, hcen_profile *profile,
                                    const hcen_findings *findings,
                                    const hcen_series_info *heap,
                                    hcen_error *error);

#endif

/* What changed between two runs: the page's `Difference` type in
 * page/data.js. */
#ifndef HCEN_REPORT_DIFFERENCE_DATA_H
#define HCEN_REPORT_DIFFERENCE_DATA_H

#include "lib/profile/profile.h"
#include "lib/text/json.h"

/* Writes members of an object. Fails if the runs have no series in common. */
hcen_status hcen_write_difference_data(hcen_json *json,
                                       hcen_profile *const profiles[2],
                                       hcen_error *error);

#endif

/* The frames of a series, as the page's `Stretch` type in page/data.js, so that
 * it can show any window. A stretch is one frame if there is room for all. */
#ifndef HCEN_REPORT_STRETCHES_H
#define HCEN_REPORT_STRETCHES_H

#include "lib/report/survey.h"

/* Makes a pass and writes the member "stretches", for the first `bucket_count`
 * buckets. The page's room is shared among `runs`. */
hcen_status hcen_write_stretches(hcen_json *json, hcen_profile *profile,
                                 const hcen_series_info *series,
                                 size_t bucket_count, hcen_series_size size,
                                 size_t runs, hcen_error *error);

#endif

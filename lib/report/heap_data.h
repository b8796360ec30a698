/* The heap over time, as the page's `Heap` type in page/data.js. */
#ifndef HCEN_REPORT_HEAP_DATA_H
#define HCEN_REPORT_HEAP_DATA_H

#include "lib/profile/profile.h"
#include "lib/profile/timeline.h"
#include "lib/text/json.h"

/* Makes one more pass and writes the member "heap". `buckets` has the
 * statistics of an earlier pass. The page's room is shared among `runs`. */
hcen_status hcen_write_heap_data(hcen_json *json, hcen_profile *profile,
                                 const hcen_series_info *series,
                                 const hcen_timeline *buckets, size_t runs,
                                 hcen_error *error);

#endif

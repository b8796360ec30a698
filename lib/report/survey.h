/* What a first pass learns of a run, for the page's `Run` type in page/data.js:
 * the job, the gauges, the markers and the findings. */
#ifndef HCEN_REPORT_SURVEY_H
#define HCEN_REPORT_SURVEY_H

#include "lib/findings/findings.h"
#include "lib/profile/profile.h"
#include "lib/text/json.h"

typedef struct hcen_survey {
  uint64_t frames[HCEN_MAX_DECLARATIONS]; /* By series. */
  const hcen_series_info *heap;           /* NULL unless it has a frame. */
  hcen_timeline *heap_buckets;            /* For their statistics alone. */
} hcen_survey;

/* Makes a pass and writes members of an object. Whatever the result, the caller
 * frees `heap_buckets`. */
hcen_status hcen_write_survey(hcen_json *json, hcen_profile *profile,
                              const hcen_request *options, hcen_survey *survey,
                              hcen_error *error);

#endif

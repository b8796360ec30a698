/* What a first pass learns of a run, for the page's `Run` type in page/data.js:
 * the job, the gauges, the resident size and the markers. */
#ifndef HCEN_REPORT_SURVEY_H
#define HCEN_REPORT_SURVEY_H

#include "lib/profile/profile.h"
#include "lib/profile/timeline.h"
#include "lib/text/json.h"

typedef struct hcen_series_size {
  uint64_t frames;
  uint64_t rows; /* Of all frames. */
} hcen_series_size;

typedef struct hcen_survey {
  hcen_series_size sizes[HCEN_MAX_DECLARATIONS]; /* By series. */
  const hcen_series_info *heap; /* NULL unless it has a frame. */
  hcen_timeline *heap_buckets;  /* For their statistics alone. */
} hcen_survey;

/* Makes a pass and writes members of an object. Whatever the result, the caller
 * frees `heap_buckets`. */
hcen_status hcen_write_survey(hcen_json *json, hcen_profile *profile,
                              hcen_survey *survey, hcen_error *error);

#endif

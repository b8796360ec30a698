/* What a profile holds, found in one pass. */
#ifndef HCEN_QUERY_OVERVIEW_H
#define HCEN_QUERY_OVERVIEW_H

#include "lib/profile/profile.h"

typedef struct hcen_series_overview {
  const hcen_series_info *series; /* NULL if it has no frame. */
  uint64_t frames;
  uint64_t flagged_frames;
  unsigned flags;
  uint64_t first_ns, last_ns;
  uint64_t cost_ns;
  /* For each value: the peak total of a level, or else the total of the run. */
  uint64_t figures[HCEN_MAX_VALUE_COLUMNS];
  uint64_t peak_ns[HCEN_MAX_VALUE_COLUMNS];
} hcen_series_overview;

typedef struct hcen_overview {
  hcen_series_overview *series; /* By index. */
  size_t series_count;
  size_t series_capacity;
  hcen_marker_list markers, messages;
  uint64_t end_ns; /* The time of the latest event. */
} hcen_overview;

/* Keeps the earliest `limit` markers and messages, or all if that is 0. Free
 * the overview whatever the result. */
hcen_status hcen_take_overview(hcen_profile *profile, size_t limit,
                               hcen_overview *overview, hcen_error *error);
void hcen_overview_free(hcen_overview *overview);

typedef struct hcen_coverage {
  size_t by_lookup[HCEN_NO_MAP + 1];
  size_t with_line;
} hcen_coverage;

/* Counts the ordinary identities by what is known of them. */
hcen_coverage hcen_count_coverage(const hcen_catalog *catalog);

#endif

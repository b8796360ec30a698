/* What a profile did not see of its run. */
#ifndef HCEN_QUERY_BLIND_SPOTS_H
#define HCEN_QUERY_BLIND_SPOTS_H

#include "lib/base/buffer.h"
#include "lib/profile/snapshot.h"

typedef struct hcen_series_sight {
  uint64_t frames;            /* In the window. */
  uint64_t first_ns, last_ns; /* Of all its frames. */
  bool has_frames;
} hcen_series_sight;

/* Which times each series covers. */
typedef struct hcen_sight {
  const hcen_profile *profile;
  hcen_selection window;
  hcen_series_sight series[HCEN_MAX_DECLARATIONS]; /* By index. */
} hcen_sight;

/* One pass. */
hcen_status hcen_take_sight(hcen_profile *profile, const hcen_selection *window,
                            hcen_sight *sight, hcen_error *error);

/* How many frames of a series lie in the window. */
uint64_t hcen_frames_in_sight(const hcen_sight *sight, const char *series);

/* Whether something may have happened in the window that this series does not
 * show, damage aside. If so, appends why, and what to do. */
bool hcen_find_blind_spot(const hcen_sight *sight, const char *series,
                          hcen_buffer *why);

#endif

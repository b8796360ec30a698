/* What changed between two snapshots, of one run or of two. Buckets are matched
 * by their group's label, after following lines and addresses that have moved.
 */
#ifndef HCEN_QUERY_DIFF_H
#define HCEN_QUERY_DIFF_H

#include "lib/query/ranking.h"

typedef enum hcen_side { HCEN_BEFORE = 0, HCEN_AFTER = 1 } hcen_side;

typedef struct hcen_change {
  const hcen_group *group;
  const hcen_rank *ranks[2]; /* By side; NULL where the group is absent. */
  uint64_t values[2];        /* The ranking value, by side. */
} hcen_change;

typedef struct hcen_diff {
  hcen_snapshot snapshots[2]; /* By side. */
  /* Every group, by the size of its change, whichever way. */
  hcen_change *changes;
  size_t count;
  size_t changed_count;
  hcen_grouping grouping;
  hcen_ranking rankings[2];
} hcen_diff;

/* Reads both profiles, which may be one and the same. The later is read for the
 * series and value that were chosen in the earlier. Free the diff whatever the
 * result, and before the profiles. */
hcen_status hcen_take_diff(hcen_profile *const profiles[2],
                           const hcen_selection selections[2],
                           hcen_group_key key, hcen_diff *diff,
                           hcen_error *error);
/* Groups the same snapshots by another key, without reading again. False if
 * memory ran out. */
bool hcen_regroup_diff(hcen_profile *const profiles[2], hcen_group_key key,
                       hcen_diff *diff);
void hcen_diff_free(hcen_diff *diff);

/* Tells `warn` of each difference between two runs that keeps rows apart. */
void hcen_warn_of_poor_matches(hcen_profile *const profiles[2],
                               void (*warn)(void *context, const char *message),
                               void *context);

/* The later rank, if there is one: it says where the code is now. */
const hcen_rank *hcen_change_rank(const hcen_change *change);

#endif

/* Every way in which the page can group the heap's buckets.
 *
 * The peak or shape of a group cannot be had from those of its members, so
 * each group is followed in its own right, as a row. The first rows are the
 * buckets; a group of one bucket shares that bucket's row. */
#ifndef HCEN_REPORT_REGROUPING_H
#define HCEN_REPORT_REGROUPING_H

#include "lib/profile/timeline.h"
#include "lib/query/grouping.h"
#include "lib/text/json.h"

enum { HCEN_MAX_PAGE_GROUPINGS = 10 };

typedef struct hcen_page_grouping {
  const char *key;
  hcen_grouping groups;
  size_t *group_of_bucket;
  size_t *row_of_group;
} hcen_page_grouping;

typedef struct hcen_regrouping {
  hcen_page_grouping groupings[HCEN_MAX_PAGE_GROUPINGS];
  size_t grouping_count;
  size_t bucket_count;
  size_t row_count;
  /* Each bucket that is part of a row other than its own. */
  struct hcen_membership {
    size_t bucket, row;
  } * memberships;
  size_t membership_count, membership_capacity;
} hcen_regrouping;

/* Leaves out the keys that no bucket has. False without memory; free the
 * result either way. */
bool hcen_regroup(hcen_regrouping *regrouping, const hcen_series_info *series);
void hcen_regrouping_free(hcen_regrouping *regrouping);

/* Sets `rows` to one value column of a frame. */
void hcen_sum_rows(const hcen_regrouping *regrouping, const hcen_frame *frame,
                   size_t value, uint64_t *rows);

/* All rows, those first that some grouping is likely to draw, judging by a
 * timeline of the buckets. The caller frees it. NULL without memory. */
size_t *hcen_rows_by_prominence(const hcen_regrouping *regrouping,
                                const hcen_timeline *buckets);

/* Writes the member "groupings". */
void hcen_regrouping_write_json(hcen_json *json,
                                const hcen_regrouping *regrouping);

#endif

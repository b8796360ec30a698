#include "lib/report/regrouping.h"

#include <stdlib.h>
#include <string.h>

#include "lib/base/memory.h"
#include "lib/profile/naming.h"
#include "lib/profile/snapshot.h"
#include "lib/read/catalog.h"
#include "lib/report/labels.h"

typedef struct ranked_row {
  double score;
  size_t row;
} ranked_row;

static void free_grouping(hcen_page_grouping *grouping) {
  hcen_grouping_free(&grouping->groups);
  free(grouping->group_of_bucket);
  free(grouping->row_of_group);
  *grouping = (hcen_page_grouping){0};
}

void hcen_regrouping_free(hcen_regrouping *regrouping) {
  for (size_t i = 0; i < regrouping->grouping_count; i++)
    free_grouping(&regrouping->groupings[i]);
  free(regrouping->memberships);
}

static bool group_buckets(hcen_page_grouping *grouping,
                          const hcen_series_info *series, bool *any_known) {
  size_t count = hcen_catalog_bucket_count(series);
  grouping->group_of_bucket = calloc(count + 1, sizeof(size_t));
  if (!grouping->group_of_bucket) return false;
  for (size_t i = 0; i < count; i++) {
    const hcen_bucket *bucket = hcen_catalog_bucket_at(series, i);
    const hcen_group *group = hcen_group_of_bucket(&grouping->groups, bucket);
    if (!group) return false;
    grouping->group_of_bucket[i] = group->index;
    *any_known |= hcen_group_tells_of_key(group);
  }
  return true;
}

/* A group takes the row of its first bucket, and a new row with its second. */
static bool assign_rows(hcen_regrouping *all, hcen_page_grouping *grouping) {
  size_t *rows = calloc(grouping->groups.count + 1, sizeof *rows);
  grouping->row_of_group = rows;
  if (!rows) return false;
  size_t groups_seen = 0;
  for (size_t bucket = 0; bucket < all->bucket_count; bucket++) {
    size_t group = grouping->group_of_bucket[bucket];
    if (group == groups_seen) {
      rows[groups_seen++] = bucket;
      continue;
    }
    if (!HCEN_RESERVE(NULL, all->memberships, all->membership_capacity,
                      all->membership_count + 2))
      return false;
    if (rows[group] < all->bucket_count) {
      all->memberships[all->membership_count++] =
          (struct hcen_membership){rows[group], all->row_count};
      rows[group] = all->row_count++;
    }
    all->memberships[all->membership_count++] =
        (struct hcen_membership){bucket, rows[group]};
  }
  return true;
}

bool hcen_regroup(hcen_regrouping *regrouping, const hcen_series_info *series) {
  size_t buckets = hcen_catalog_bucket_count(series);
  *regrouping =
      (hcen_regrouping){.bucket_count = buckets, .row_count = buckets};
  for (const hcen_page_key *key = hcen_page_keys; key->name; key++) {
    if (!hcen_page_key_applies(key, series)) continue;
    hcen_page_grouping *grouping =
        &regrouping->groupings[regrouping->grouping_count++];
    grouping->key = key->name;
    grouping->groups.key = key->key;
    bool wanted = key->key == HCEN_BY_SITE || key->key == HCEN_BY_ID;
    if (!group_buckets(grouping, series, &wanted)) return false;
    if (!wanted)
      free_grouping(&regrouping->groupings[--regrouping->grouping_count]);
    else if (!assign_rows(regrouping, grouping))
      return false;
  }
  return true;
}

void hcen_sum_rows(const hcen_regrouping *regrouping, const hcen_frame *frame,
                   size_t value, uint64_t *rows) {
  memset(rows, 0, regrouping->row_count * sizeof *rows);
  for (size_t i = 0; i < frame->row_count; i++) {
    size_t bucket = frame->buckets[i]->index;
    /* A file that is still being written may have grown since it was grouped.
     */
    if (bucket < regrouping->bucket_count)
      rows[bucket] = frame->values[i * frame->series->value_count + value];
  }
  for (size_t i = 0; i < regrouping->membership_count; i++) {
    struct hcen_membership member = regrouping->memberships[i];
    rows[member.row] = hcen_sum(rows[member.row], rows[member.bucket]);
  }
}

static int by_falling_score(const void *left, const void *right) {
  const ranked_row *a = left, *b = right;
  if (a->score != b->score) return a->score < b->score ? 1 : -1;
  return (a->row > b->row) - (a->row < b->row);
}

/* The orders that the page offers. For a group, the sum over its buckets is
 * exact or an upper bound. */
enum { BY_PEAK, BY_INTEGRAL, BY_DEVIATION, BY_SLOPE, ORDER_COUNT };

/* Raises each row's score in `best` to one over its rank in this grouping. */
static void rank_groups(const hcen_page_grouping *grouping, size_t bucket_count,
                        const hcen_timeline *buckets, int order,
                        ranked_row *scratch, ranked_row *best) {
  size_t count = grouping->groups.count;
  for (size_t group = 0; group < count; group++)
    scratch[group] = (ranked_row){0, grouping->row_of_group[group]};
  for (size_t bucket = 0; bucket < bucket_count; bucket++) {
    hcen_statistics figures = hcen_timeline_statistics(buckets, bucket);
    double scores[ORDER_COUNT] = {(double)figures.peak, figures.integral,
                                  figures.deviation, figures.slope};
    scratch[grouping->group_of_bucket[bucket]].score += scores[order];
  }
  qsort(scratch, count, sizeof *scratch, by_falling_score);
  for (size_t rank = 0; rank < count; rank++) {
    double *score = &best[scratch[rank].row].score;
    double prominence = 1 / (double)(rank + 1);
    if (prominence > *score) *score = prominence;
  }
}

size_t *hcen_rows_by_prominence(const hcen_regrouping *regrouping,
                                const hcen_timeline *buckets) {
  size_t count = regrouping->row_count;
  ranked_row *best = calloc(2 * count + 1, sizeof *best);
  size_t *rows = best ? calloc(count + 1, sizeof *rows) : NULL;
  if (rows) {
    for (size_t row = 0; row < count; row++) best[row].row = row;
    for (size_t i = 0; i < regrouping->grouping_count; i++) {
      for (int order = 0; order < ORDER_COUNT; order++)
        rank_groups(&regrouping->groupings[i], regrouping->bucket_count,
                    buckets, order, best + count, best);
    }
    qsort(best, count, sizeof *best, by_falling_score);
    for (size_t i = 0; i < count; i++) rows[i] = best[i].row;
  }
  free(best);
  return rows;
}

static void write_indices(hcen_json *json, const char *key,
                          const size_t *indices, size_t count) {
  hcen_json_begin_array(json, key);
  for (size_t i = 0; i < count; i++) hcen_json_uint(json, NULL, indices[i]);
  hcen_json_end_array(json);
}

void hcen_regrouping_write_json(hcen_json *json,
                                const hcen_regrouping *regrouping) {
  hcen_json_begin_array(json, "groupings");
  for (size_t i = 0; i < regrouping->grouping_count; i++) {
    const hcen_page_grouping *grouping = &regrouping->groupings[i];
    const hcen_grouping *groups = &grouping->groups;
    hcen_json_begin_object(json, NULL);
    hcen_json_string(json, "key", grouping->key);
    hcen_json_begin_array(json, "names");
    for (size_t group = 0; group < groups->count; group++)
      hcen_write_label(json, NULL, groups->groups[group]->label);
    hcen_json_end_array(json);
    for (size_t group = 0; group < groups->count; group++) {
      if (!groups->groups[group]->known) hcen_json_uint(json, "unknown", group);
    }
    /* Where each bucket is a group, both lists would only count up. */
    if (groups->count < regrouping->bucket_count) {
      write_indices(json, "rows", grouping->row_of_group, groups->count);
      write_indices(json, "groupOf", grouping->group_of_bucket,
                    regrouping->bucket_count);
    }
    hcen_json_end_object(json);
  }
  hcen_json_end_array(json);
}

/* A snapshot summed by group, largest first. */
#ifndef HCEN_QUERY_RANKING_H
#define HCEN_QUERY_RANKING_H

#include "lib/profile/snapshot.h"
#include "lib/query/grouping.h"

typedef struct hcen_rank {
  const hcen_group *group;
  uint64_t *values; /* One for each of the series' values. */
  /* If the ranking `has_totals`: the values of every stack that the group is
   * in, each counted once however often the group recurs in it. */
  uint64_t *totals;
  /* Of the largest member. For HCEN_BY_HOLDER, `identity` is the holder. */
  const hcen_identity *identity;
  const hcen_path_node *path;
  /* The rest is private. */
  const hcen_bucket *last_stack;
  uint64_t largest_member;
  unsigned differing_fields;
  bool has_members;
} hcen_rank;

typedef struct hcen_ranking {
  hcen_rank *ranks; /* Only groups with a value that is not zero. */
  size_t count;
  bool has_totals;
  size_t capacity;
} hcen_ranking;

/* What to rank in a series of stacks. Other series rank their buckets. */
typedef enum hcen_stack_ranking {
  HCEN_RANK_BUCKETS = 0,
  HCEN_RANK_FRAMES_BY_SELF,
  HCEN_RANK_FRAMES_BY_TOTAL
} hcen_stack_ranking;

/* Adds the groups that it needs to `grouping`. False if memory ran out; free
 * the ranking in either case. */
bool hcen_rank_snapshot(const hcen_snapshot *snapshot, hcen_grouping *grouping,
                        hcen_stack_ranking how, hcen_ranking *ranking);
void hcen_ranking_free(hcen_ranking *ranking);

/* The value of a well-known provenance key, if all the members agree on it,
 * or else NULL. "name" falls back as hcen_identity_name does. */
const char *hcen_rank_field(const hcen_rank *rank, const char *key);

/* What to call it: the name of a site or a bucket, or else the group's label.
 */
const char *hcen_rank_name(const hcen_rank *rank, hcen_group_key key);

#endif

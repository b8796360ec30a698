#include "lib/query/ranking.h"

#include <stdlib.h>
#include <string.h>

#include "lib/base/memory.h"
#include "lib/profile/naming.h"

static const char *const field_keys[] = {"name",   "kind", "type", "label",
                                         "module", "file", "line"};

/* While it is built, the ranking is by group index, and may have gaps. */
typedef struct builder {
  const hcen_snapshot *snapshot;
  hcen_grouping *grouping;
  hcen_ranking *ranking;
  /* By identity index: 1 more than its group's index, once known. */
  size_t *group_of_identity;
  size_t identity_capacity;
} builder;

static const char *field_of(const hcen_identity *identity, size_t field) {
  return field == 0 ? hcen_identity_name(identity)
                    : hcen_identity_field(identity, field_keys[field]);
}

const char *hcen_rank_field(const hcen_rank *rank, const char *key) {
  for (size_t i = 0; i < HCEN_COUNT_OF(field_keys); i++) {
    if (strcmp(field_keys[i], key) != 0) continue;
    return rank->differing_fields >> i & 1 ? NULL : field_of(rank->identity, i);
  }
  return NULL;
}

const char *hcen_rank_name(const hcen_rank *rank, hcen_group_key key) {
  bool is_site = (key == HCEN_BY_SITE || key == HCEN_BY_HOLDER) &&
                 rank->group->known &&
                 hcen_identity_field(rank->identity, "file");
  return is_site || key == HCEN_BY_ID ? hcen_identity_name(rank->identity)
                                      : rank->group->label;
}

static void add_member(hcen_rank *rank, const hcen_identity *identity,
                       const hcen_path_node *path, uint64_t size) {
  for (size_t i = 0; rank->has_members && i < HCEN_COUNT_OF(field_keys); i++) {
    const char *ours = field_of(rank->identity, i);
    const char *theirs = field_of(identity, i);
    if (ours != theirs && (!ours || !theirs || strcmp(ours, theirs) != 0)) {
      rank->differing_fields |= 1U << i;
    }
  }
  if (rank->has_members && size <= rank->largest_member) return;
  rank->has_members = true;
  rank->identity = identity;
  rank->path = path;
  rank->largest_member = size;
}

static void add_values(const builder *state, uint64_t *sums,
                       const uint64_t *values) {
  for (size_t i = 0; i < state->snapshot->series->value_count; i++) {
    sums[i] = hcen_sum(sums[i], values[i]);
  }
}

/* NULL if `group` is, or if memory ran out. */
static hcen_rank *rank_of_group(builder *state, const hcen_group *group) {
  hcen_ranking *ranking = state->ranking;
  if (!group || !HCEN_RESERVE(NULL, ranking->ranks, ranking->capacity,
                              group->index + 1)) {
    return NULL;
  }
  if (group->index >= ranking->count) ranking->count = group->index + 1;
  hcen_rank *rank = &ranking->ranks[group->index];
  if (rank->group) return rank;
  size_t stride = state->snapshot->series->value_count;
  rank->values = calloc(2 * stride, sizeof *rank->values);
  if (!rank->values) return NULL;
  rank->totals = rank->values + stride;
  rank->group = group;
  return rank;
}

static hcen_rank *rank_of_frame(builder *state, const hcen_identity *identity) {
  if (!hcen_reserve(NULL, &state->group_of_identity, &state->identity_capacity,
                    identity->index + 1, sizeof(size_t))) {
    return NULL;
  }
  size_t *known = &state->group_of_identity[identity->index];
  if (*known) return &state->ranking->ranks[*known - 1];
  hcen_rank *rank =
      rank_of_group(state, hcen_group_of_identity(state->grouping, identity));
  if (!rank) return NULL;
  add_member(rank, identity, NULL, 0);
  *known = rank->group->index + 1;
  return rank;
}

static bool add_to_totals(const builder *state, hcen_rank *rank,
                          const hcen_bucket *bucket, const uint64_t *values) {
  if (!rank) return false;
  if (rank->last_stack != bucket) add_values(state, rank->totals, values);
  rank->last_stack = bucket;
  return true;
}

static bool add_bucket(builder *state, const hcen_bucket *bucket,
                       const uint64_t *values) {
  hcen_grouping *grouping = state->grouping;
  bool by_frame = state->ranking->has_totals;
  hcen_rank *rank = rank_of_group(
      state, by_frame ? hcen_group_of_identity(grouping, bucket->identity)
                      : hcen_group_of_bucket(grouping, bucket));
  if (!rank) return false;
  bool by_holder = grouping->key == HCEN_BY_HOLDER && bucket->path;
  add_member(rank, by_holder ? bucket->path->identity : bucket->identity,
             bucket->path, values[state->snapshot->ranking_value]);
  add_values(state, rank->values, values);
  if (!by_frame) return true;
  bool added = add_to_totals(state, rank, bucket, values);
  for (const hcen_path_node *node = bucket->path; added && node;
       node = node->parent) {
    added = add_to_totals(state, rank_of_frame(state, node->identity), bucket,
                          values);
  }
  return added;
}

typedef struct sort_entry {
  hcen_rank rank;
  uint64_t size, tie_breaker;
} sort_entry;

static int compare_entries(const void *left, const void *right) {
  const sort_entry *a = left;
  const sort_entry *b = right;
  if (a->size != b->size) return a->size > b->size ? -1 : 1;
  if (a->tie_breaker != b->tie_breaker) {
    return a->tie_breaker > b->tie_breaker ? -1 : 1;
  }
  return strcmp(a->rank.group->label, b->rank.group->label);
}

static bool sort_ranks(hcen_ranking *ranking, size_t value, bool by_total) {
  sort_entry *entries = calloc(ranking->count + 1, sizeof *entries);
  if (!entries) return false;
  size_t count = 0;
  for (size_t i = 0; i < ranking->count; i++) {
    const hcen_rank *rank = &ranking->ranks[i];
    if (!rank->group) continue;
    uint64_t self = rank->values[value];
    uint64_t total = rank->totals[value];
    entries[count++] = by_total ? (sort_entry){*rank, total, self}
                                : (sort_entry){*rank, self, total};
  }
  qsort(entries, count, sizeof *entries, compare_entries);
  for (size_t i = 0; i < count; i++) ranking->ranks[i] = entries[i].rank;
  ranking->count = count;
  free(entries);
  return true;
}

bool hcen_rank_snapshot(const hcen_snapshot *snapshot, hcen_grouping *grouping,
                        hcen_stack_ranking how, hcen_ranking *ranking) {
  *ranking = (hcen_ranking){0};
  if (!snapshot->series) return true;
  if (grouping->key == HCEN_BY_WRITER && snapshot->series->key_count < 2) {
    grouping->key = HCEN_BY_SITE;
  }
  ranking->has_totals = how != HCEN_RANK_BUCKETS &&
                        grouping->key != HCEN_BY_WRITER &&
                        hcen_series_is_stacks(snapshot->series);
  builder state = {
      .snapshot = snapshot, .grouping = grouping, .ranking = ranking};
  bool added = true;
  for (size_t i = 0; added && i < snapshot->bucket_count; i++) {
    const uint64_t *values = hcen_snapshot_row(snapshot, i);
    if (!values) continue;
    added =
        add_bucket(&state, hcen_catalog_bucket_at(snapshot->series, i), values);
  }
  free(state.group_of_identity);
  return added && sort_ranks(ranking, snapshot->ranking_value,
                             how == HCEN_RANK_FRAMES_BY_TOTAL);
}

void hcen_ranking_free(hcen_ranking *ranking) {
  for (size_t i = 0; i < ranking->count; i++) free(ranking->ranks[i].values);
  free(ranking->ranks);
  *ranking = (hcen_ranking){0};
}

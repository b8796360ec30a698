#include "lib/query/diff.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "lib/base/error.h"
#include "lib/query/moved_addresses.h"
#include "lib/query/moved_lines.h"

static hcen_status take_side(hcen_profile *profile,
                             const hcen_selection *selection,
                             hcen_snapshot *snapshot, hcen_error *error) {
  hcen_status status = hcen_take_snapshot(profile, selection, snapshot, error);
  if (status != HCEN_OK || snapshot->series) return status;
  return hcen_fail(error, HCEN_ERROR_ARGUMENT, "%s: no samples to compare",
                   hcen_profile_name(profile));
}

static hcen_status take_sides(hcen_profile *const profiles[2],
                              const hcen_selection selections[2],
                              hcen_diff *diff, hcen_error *error) {
  hcen_snapshot *before = &diff->snapshots[HCEN_BEFORE];
  hcen_status status =
      take_side(profiles[HCEN_BEFORE], &selections[HCEN_BEFORE], before, error);
  if (status != HCEN_OK) return status;
  hcen_selection later = selections[HCEN_AFTER];
  later.series = before->series->name;
  later.value = before->series->values[before->ranking_value].name;
  hcen_snapshot *after = &diff->snapshots[HCEN_AFTER];
  status = take_side(profiles[HCEN_AFTER], &later, after, error);
  if (status != HCEN_OK) return status;
  hcen_snapshot_rescale(before, after->scale);
  hcen_snapshot_rescale(after, before->scale);
  return HCEN_OK;
}

typedef struct moves {
  hcen_moved_lines *lines;
  hcen_moved_addresses *addresses;
} moves;

static const hcen_identity *follow_moves(void *context,
                                         const hcen_identity *identity) {
  const moves *found = context;
  return hcen_follow_line(found->lines,
                          hcen_follow_address(found->addresses, identity));
}

static bool rank_side(hcen_diff *diff, hcen_side side) {
  return hcen_rank_snapshot(&diff->snapshots[side], &diff->grouping,
                            HCEN_RANK_BUCKETS, &diff->rankings[side]);
}

static bool rank_runs(hcen_diff *diff, moves *found) {
  hcen_grouping *grouping = &diff->grouping;
  grouping->drops_serial_numbers = true;
  grouping->pools_addresses = found->addresses->unrelated;
  if (!rank_side(diff, HCEN_AFTER)) return false;
  grouping->stand_in = follow_moves;
  grouping->context = found;
  bool ranked = rank_side(diff, HCEN_BEFORE);
  grouping->stand_in = NULL;
  grouping->context = NULL;
  return ranked;
}

static bool rank_sides(hcen_profile *const profiles[2], hcen_diff *diff) {
  const hcen_catalog *before = hcen_profile_catalog(profiles[HCEN_BEFORE]);
  const hcen_catalog *after = hcen_profile_catalog(profiles[HCEN_AFTER]);
  if (before == after) {
    return rank_side(diff, HCEN_AFTER) && rank_side(diff, HCEN_BEFORE);
  }
  moves found = {hcen_find_moved_lines(before, after),
                 hcen_find_moved_addresses(before, after)};
  bool ranked = found.lines && found.addresses && rank_runs(diff, &found);
  hcen_moved_lines_free(found.lines);
  free(found.addresses);
  return ranked;
}

static uint64_t size_of_change(const hcen_change *change) {
  return hcen_distance(change->values[HCEN_BEFORE], change->values[HCEN_AFTER]);
}

static int compare_changes(const void *left, const void *right) {
  const hcen_change *a = left;
  const hcen_change *b = right;
  if (size_of_change(a) != size_of_change(b)) {
    return size_of_change(a) > size_of_change(b) ? -1 : 1;
  }
  if (a->values[HCEN_AFTER] != b->values[HCEN_AFTER]) {
    return a->values[HCEN_AFTER] > b->values[HCEN_AFTER] ? -1 : 1;
  }
  return strcmp(a->group->label, b->group->label);
}

static bool list_changes(hcen_diff *diff) {
  diff->changes = calloc(diff->grouping.count + 1, sizeof *diff->changes);
  if (!diff->changes) return false;
  diff->count = diff->grouping.count;
  for (size_t side = HCEN_BEFORE; side <= HCEN_AFTER; side++) {
    for (size_t i = 0; i < diff->rankings[side].count; i++) {
      const hcen_rank *rank = &diff->rankings[side].ranks[i];
      hcen_change *change = &diff->changes[rank->group->index];
      change->group = rank->group;
      change->ranks[side] = rank;
      change->values[side] = rank->values[diff->snapshots[side].ranking_value];
    }
  }
  qsort(diff->changes, diff->count, sizeof *diff->changes, compare_changes);
  while (diff->changed_count < diff->count &&
         size_of_change(&diff->changes[diff->changed_count]) > 0) {
    diff->changed_count++;
  }
  return true;
}

static void keep_only_snapshots(hcen_diff *diff) {
  hcen_ranking_free(&diff->rankings[HCEN_BEFORE]);
  hcen_ranking_free(&diff->rankings[HCEN_AFTER]);
  hcen_grouping_free(&diff->grouping);
  free(diff->changes);
  diff->changes = NULL;
  diff->count = diff->changed_count = 0;
}

bool hcen_regroup_diff(hcen_profile *const profiles[2], hcen_group_key key,
                       hcen_diff *diff) {
  keep_only_snapshots(diff);
  diff->grouping.key = key;
  return rank_sides(profiles, diff) && list_changes(diff);
}

hcen_status hcen_take_diff(hcen_profile *const profiles[2],
                           const hcen_selection selections[2],
                           hcen_group_key key, hcen_diff *diff,
                           hcen_error *error) {
  *diff = (hcen_diff){0};
  hcen_status status = take_sides(profiles, selections, diff, error);
  if (status != HCEN_OK) return status;
  return hcen_regroup_diff(profiles, key, diff) ? HCEN_OK
                                                : hcen_fail_memory(error);
}

void hcen_diff_free(hcen_diff *diff) {
  keep_only_snapshots(diff);
  hcen_snapshot_free(&diff->snapshots[HCEN_BEFORE]);
  hcen_snapshot_free(&diff->snapshots[HCEN_AFTER]);
}

void hcen_warn_of_poor_matches(hcen_profile *const profiles[2],
                               void (*warn)(void *context, const char *message),
                               void *context) {
  static const char *const notes[] = {"breakdown", "runtime"};
  for (size_t i = 0; i < HCEN_COUNT_OF(notes); i++) {
    const char *before = hcen_profile_note(profiles[HCEN_BEFORE], notes[i]);
    const char *after = hcen_profile_note(profiles[HCEN_AFTER], notes[i]);
    if (!before || !after || strcmp(before, after) == 0) continue;
    char message[256];
    snprintf(message, sizeof message,
             "the %ss differ (%.80s and %.80s), so few rows may match",
             notes[i], before, after);
    warn(context, message);
  }
}

const hcen_rank *hcen_change_rank(const hcen_change *change) {
  return change->ranks[change->ranks[HCEN_AFTER] ? HCEN_AFTER : HCEN_BEFORE];
}

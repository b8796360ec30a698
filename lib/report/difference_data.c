#include "lib/report/difference_data.h"

#include "lib/base/error.h"
#include "lib/profile/naming.h"
#include "lib/query/diff.h"
#include "lib/report/labels.h"

/* The values that both runs have, as the earlier one orders them. */
typedef struct shared_values {
  const hcen_value_column *columns[HCEN_MAX_VALUE_COLUMNS];
  size_t count;
} shared_values;

/* The ranking value comes first. */
static shared_values find_shared_values(const hcen_diff *diff) {
  const hcen_snapshot *before = &diff->snapshots[HCEN_BEFORE];
  const hcen_series_info *later = diff->snapshots[HCEN_AFTER].series;
  shared_values shared = {{&before->series->values[before->ranking_value]}, 1};
  for (size_t i = 0; i < before->series->value_count; i++) {
    const hcen_value_column *column = &before->series->values[i];
    if (i != before->ranking_value && hcen_page_shows_value(column) &&
        hcen_find_value(later, column->name) < later->value_count)
      shared.columns[shared.count++] = column;
  }
  return shared;
}

static void write_side(hcen_json *json, const hcen_snapshot *snapshot,
                       const shared_values *shared) {
  hcen_json_begin_object(json, NULL);
  hcen_json_seconds(json, "time", snapshot->time_ns);
  hcen_json_begin_array(json, "columns");
  for (size_t i = 0; i < shared->count; i++) {
    size_t value = hcen_find_value(snapshot->series, shared->columns[i]->name);
    hcen_json_begin_object(json, NULL);
    hcen_json_string(json, "name", shared->columns[i]->name);
    hcen_json_string(json, "unit", shared->columns[i]->unit);
    hcen_json_uint(json, "total", snapshot->totals[value]);
    hcen_json_end_object(json);
  }
  hcen_json_end_array(json);
  hcen_json_end_object(json);
}

static void write_change(hcen_json *json, const hcen_diff *diff,
                         const hcen_change *change,
                         const shared_values *shared) {
  hcen_json_begin_array(json, NULL);
  hcen_write_label(json, NULL, change->group->label);
  for (hcen_side side = HCEN_BEFORE; side <= HCEN_AFTER; side++) {
    hcen_json_begin_array(json, NULL);
    const hcen_rank *rank = change->ranks[side];
    for (size_t i = 0; i < shared->count; i++) {
      size_t value = hcen_find_value(diff->snapshots[side].series,
                                     shared->columns[i]->name);
      hcen_json_uint(json, NULL, rank ? rank->values[value] : 0);
    }
    hcen_json_end_array(json);
  }
  hcen_json_end_array(json);
}

static void write_grouping(hcen_json *json, const hcen_diff *diff,
                           const hcen_page_key *key,
                           const shared_values *shared) {
  bool wanted = key->key == HCEN_BY_SITE;
  for (size_t i = 0; i < diff->count; i++)
    wanted |= hcen_group_tells_of_key(diff->changes[i].group);
  if (!wanted) return;
  hcen_json_begin_object(json, NULL);
  hcen_json_string(json, "key", key->name);
  hcen_json_begin_array(json, "changes");
  for (size_t i = 0; i < diff->count; i++)
    write_change(json, diff, &diff->changes[i], shared);
  hcen_json_end_array(json);
  hcen_json_end_object(json);
}

static void write_warning(void *json, const char *message) {
  hcen_json_string(json, NULL, message);
}

static bool write_diff(hcen_json *json, hcen_profile *const profiles[2],
                       hcen_diff *diff) {
  const hcen_snapshot *before = &diff->snapshots[HCEN_BEFORE];
  shared_values shared = find_shared_values(diff);
  hcen_json_string(json, "series", before->series->name);
  hcen_json_bool(json, "isLevel", hcen_snapshot_is_level(before));
  hcen_json_uint(json, "scale", before->scale);
  hcen_json_begin_array(json, "warnings");
  hcen_warn_of_poor_matches(profiles, write_warning, json);
  hcen_json_end_array(json);
  hcen_json_begin_array(json, "sides");
  write_side(json, before, &shared);
  write_side(json, &diff->snapshots[HCEN_AFTER], &shared);
  hcen_json_end_array(json);
  hcen_json_begin_array(json, "groupings");
  for (const hcen_page_key *key = hcen_page_keys; key->name; key++) {
    /* Ids are addresses, which mean nothing in another build. */
    if (key->key == HCEN_BY_ID || !hcen_page_key_applies(key, before->series))
      continue;
    if (!hcen_regroup_diff(profiles, key->key, diff)) return false;
    write_grouping(json, diff, key, &shared);
  }
  hcen_json_end_array(json);
  return true;
}

hcen_status hcen_write_difference_data(hcen_json *json,
                                       hcen_profile *const profiles[2],
                                       hcen_error *error) {
  const hcen_selection whole_runs[2] = {{0}, {0}};
  hcen_diff diff;
  hcen_status status =
      hcen_take_diff(profiles, whole_runs, HCEN_BY_SITE, &diff, error);
  if (status == HCEN_OK && !write_diff(json, profiles, &diff))
    status = hcen_fail_memory(error);
  hcen_diff_free(&diff);
  return status;
}

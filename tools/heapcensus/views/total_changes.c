#include "tools/heapcensus/views/total_changes.h"

#include <string.h>

#include "lib/profile/naming.h"
#include "tools/heapcensus/io/output.h"
#include "tools/heapcensus/views/rank_view.h"

static void add_values(total_changes *changes, const hcen_snapshot sides[2]) {
  const hcen_series_info *before = sides[HCEN_BEFORE].series;
  const hcen_series_info *after = sides[HCEN_AFTER].series;
  for (size_t i = 0; i < after->value_count; i++) {
    const hcen_value_column *column = &after->values[i];
    size_t place = hcen_find_value(before, column->name);
    if (place == before->value_count) continue;
    changes->items[changes->count++] = (total_change){
        column->name,
        column->unit,
        {sides[HCEN_BEFORE].totals[place], sides[HCEN_AFTER].totals[i]}};
  }
}

/* Gives only the totals. False if a side has no such frame in its window. */
static bool take_totals(hcen_profile *const profiles[2],
                        const hcen_selection selections[2], const char *series,
                        hcen_snapshot sides[2]) {
  for (size_t side = HCEN_BEFORE; side <= HCEN_AFTER; side++) {
    hcen_selection selection = selections[side];
    selection.series = series;
    selection.value = NULL;
    selection.needs_paths = false;
    hcen_snapshot taken;
    if (!hcen_catalog_find_series(hcen_profile_catalog(profiles[side]),
                                  series) ||
        hcen_take_snapshot(profiles[side], &selection, &taken, NULL) !=
            HCEN_OK) {
      return false;
    }
    sides[side] = taken;
    sides[side].values = NULL;
    hcen_snapshot_free(&taken);
  }
  return true;
}

void find_total_changes(hcen_profile *const profiles[2],
                        const hcen_selection selections[2],
                        const hcen_diff *diff, total_changes *changes) {
  changes->count = 0;
  const hcen_series_info *series = diff->snapshots[HCEN_AFTER].series;
  if (!series->key_count) add_values(changes, diff->snapshots);
  if (!series->key_count || strcmp(series->name, "heap") != 0) return;
  hcen_snapshot sides[2];
  if (take_totals(profiles, selections, "process", sides)) {
    add_values(changes, sides);
  }
  if (!take_totals(profiles, selections, "waste", sides)) return;
  total_change *waste = &changes->items[changes->count++];
  *waste = (total_change){.name = "waste_bytes", .unit = "bytes"};
  for (size_t side = HCEN_BEFORE; side <= HCEN_AFTER; side++) {
    waste->values[side] = sides[side].totals[sides[side].ranking_value];
  }
}

hcen_style style_of_change(uint64_t before, uint64_t after) {
  return after > before ? HCEN_RED : after < before ? HCEN_GREEN : HCEN_DIM;
}

int print_total_changes(const total_changes *changes) {
  if (!changes->count) return STATUS_DONE;
  hcen_table table = {0};
  add_value_column(&table, "change");
  add_value_column(&table, "before");
  add_value_column(&table, "after");
  hcen_table_add_column(&table, "TOTAL", HCEN_LEFT);
  for (size_t i = 0; i < changes->count; i++) {
    const total_change *each = &changes->items[i];
    uint64_t before = each->values[HCEN_BEFORE];
    uint64_t after = each->values[HCEN_AFTER];
    if (i > 0 && !before && !after) continue;
    hcen_table_add_cell(&table, style_of_change(before, after),
                        hcen_format_change(before, after, each->unit).text);
    hcen_table_add_cell(&table, HCEN_PLAIN,
                        hcen_format_value(before, each->unit).text);
    hcen_table_add_cell(&table, HCEN_PLAIN,
                        hcen_format_value(after, each->unit).text);
    hcen_table_add_cell(&table, HCEN_PLAIN, each->name);
  }
  putchar('\n');
  return finish_table(&table);
}

void write_change(hcen_json *json, const uint64_t values[2]) {
  hcen_json_uint(json, "before", values[HCEN_BEFORE]);
  hcen_json_uint(json, "after", values[HCEN_AFTER]);
  hcen_json_change(json, "change", values[HCEN_BEFORE], values[HCEN_AFTER]);
}

void write_total_changes(hcen_json *json, const total_changes *changes) {
  if (!changes->count) return;
  hcen_json_begin_object(json, "totals");
  for (size_t i = 0; i < changes->count; i++) {
    hcen_json_begin_object(json, changes->items[i].name);
    write_change(json, changes->items[i].values);
    hcen_json_end_object(json);
  }
  hcen_json_end_object(json);
}

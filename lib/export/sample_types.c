#include "lib/export/sample_types.h"

#include <string.h>

#include "lib/base/compiler.h"
#include "lib/profile/naming.h"
#include "lib/text/units.h"

static void add_type(hcen_sample_types *types, hcen_sample_type type) {
  if (types->count < HCEN_COUNT_OF(types->items)) {
    types->items[types->count++] = type;
  }
}

static const char *pprofs_name(const hcen_value_column *column) {
  bool is_level = column->kind == HCEN_LEVEL;
  if (strcmp(column->name, "objects") == 0) {
    return is_level ? "inuse_objects" : "alloc_objects";
  }
  if (strcmp(column->name, is_level ? "bytes" : "allocated_bytes") != 0) {
    return NULL;
  }
  return is_level ? "inuse_space" : "alloc_space";
}

static void add_time(hcen_sample_types *types, const hcen_profile *profile,
                     const hcen_series_info *series) {
  const char *period = hcen_profile_note(profile, "sample_period_ns");
  const char *clock = hcen_profile_note(profile, "sample_clock");
  size_t value = hcen_find_value(series, "samples");
  if (value == series->value_count || !period ||
      !hcen_parse_count(period, &types->period_ns) || !types->period_ns) {
    types->period_ns = 0;
    return;
  }
  hcen_sample_type type = {"time", "nanoseconds", value, types->period_ns};
  add_type(types, type);
  type.name = clock && strcmp(clock, "wall") == 0 ? "wall" : "cpu";
  add_type(types, type);
}

hcen_sample_types hcen_choose_sample_types(const hcen_profile *profile,
                                           const hcen_snapshot *snapshot) {
  const hcen_series_info *series = snapshot->series;
  if (!series) {
    return (hcen_sample_types){.items = {{"samples", "count", 0, 1}},
                               .count = 1};
  }
  hcen_sample_types types = {.preferred = snapshot->ranking_value};
  /* Other series keep their own names too, by which scripts choose them. */
  bool is_renamed = strcmp(series->name, "allocations") == 0;
  for (size_t i = 0; i < series->value_count; i++) {
    const hcen_value_column *column = &series->values[i];
    const char *name = is_renamed ? pprofs_name(column) : NULL;
    add_type(&types, (hcen_sample_type){name ? name : column->name,
                                        column->unit, i, 1});
  }
  for (size_t i = 0; !is_renamed && i < series->value_count; i++) {
    const hcen_value_column *column = &series->values[i];
    const char *name = pprofs_name(column);
    if (name) add_type(&types, (hcen_sample_type){name, column->unit, i, 1});
  }
  add_time(&types, profile, series);
  return types;
}

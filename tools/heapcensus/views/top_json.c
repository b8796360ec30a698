/* heapcensus top --json. */
#include <stdlib.h>

#include "lib/profile/naming.h"
#include "lib/profile/provenance_json.h"
#include "tools/heapcensus/commands/top.h"
#include "tools/heapcensus/io/output.h"
#include "tools/heapcensus/views/rank_view.h"

static void write_frames(hcen_json *json, const hcen_path_node *path) {
  hcen_stack stack = {0};
  if (!hcen_stack_load(&stack, path)) json->text.failed = true;
  hcen_json_begin_array(json, "frames");
  for (size_t i = 0; i < stack.depth; i++) {
    hcen_json_begin_object(json, NULL);
    hcen_json_string(json, "id", stack.identities[i]->id);
    hcen_json_provenance(json, stack.identities[i], NULL);
    hcen_json_end_object(json);
  }
  hcen_json_end_array(json);
  free(stack.identities);
}

static void write_row(hcen_json *json, const top_view *view,
                      const hcen_rank *rank) {
  const hcen_series_info *series = view->snapshot.series;
  size_t value = view->snapshot.ranking_value;
  hcen_group_key key = view->grouping.key;
  hcen_json_begin_object(json, NULL);
  write_group(json, key, rank, series);
  hcen_json_values(json, series, rank->values);
  uint64_t whole = view->snapshot.totals[value];
  hcen_json_double(json, "share",
                   whole ? (double)rank->values[value] / (double)whole : 0);
  if (view->ranking.has_totals) {
    hcen_json_begin_object(json, "total");
    hcen_json_values(json, series, rank->totals);
    hcen_json_end_object(json);
  } else if (hcen_series_has_paths(series) &&
             (key == HCEN_BY_ID || key == HCEN_BY_STACK)) {
    hcen_json_stack(json, rank->path);
  }
  if (view->whole_stacks) write_frames(json, rank->path);
  hcen_json_end_object(json);
}

int print_top_json(const top_view *view) {
  const hcen_snapshot *snapshot = &view->snapshot;
  const hcen_series_info *series = snapshot->series;
  hcen_json json = begin_json();
  hcen_json_string(&json, "series", series ? series->name : NULL);
  hcen_json_string(&json, "by", hcen_group_key_name(view->grouping.key));
  if (series) {
    hcen_json_string(&json, "value",
                     series->values[snapshot->ranking_value].name);
    write_snapshot(&json, snapshot);
  }
  hcen_json_uint(&json, "row_count", view->ranking.count);
  hcen_json_begin_array(&json, "rows");
  for (size_t i = 0; i < view->shown; i++) {
    write_row(&json, view, &view->ranking.ranks[i]);
  }
  hcen_json_end_array(&json);
  return finish_json(&json);
}

#include "lib/report/breakdown_data.h"

#include <math.h>
#include <stdlib.h>

#include "lib/profile/naming.h"
#include "lib/report/call_tree.h"
#include "lib/report/labels.h"

enum { MAX_FLAME_NODES = 40000, MAX_FLAME_DEPTH = 400 };

static void write_values(hcen_json *json, const char *key,
                         const hcen_snapshot *snapshot,
                         const uint64_t *values) {
  hcen_json_begin_array(json, key);
  for (size_t i = 0; i < snapshot->series->value_count; i++)
    hcen_json_uint(json, NULL, values[i]);
  hcen_json_end_array(json);
}

static void write_columns(hcen_json *json, const hcen_snapshot *snapshot) {
  hcen_json_begin_array(json, "columns");
  for (size_t i = 0; i < snapshot->series->value_count; i++)
    hcen_write_value_column(json, snapshot, i);
  hcen_json_end_array(json);
}

static bool write_sites(hcen_json *json, const hcen_snapshot *snapshot,
                        const hcen_call_tree *tree) {
  hcen_buffer place = {0};
  bool failed = false;
  hcen_json_begin_array(json, "sites");
  for (size_t i = 0; i < tree->names.count; i++) {
    const hcen_group *site = tree->names.groups[i];
    const hcen_identity *identity = site->identity;
    hcen_buffer_truncate(&place, 0);
    hcen_append_location(&place, identity);
    hcen_json_begin_object(json, NULL);
    hcen_write_label(json, "name",
                     hcen_is_path_piece(identity)
                         ? site->label
                         : hcen_identity_name(identity));
    hcen_write_label(json, "place", hcen_buffer_text(&place));
    hcen_write_facts(json, "facts", identity,
                     (const char *const[]){"name", NULL});
    write_values(json, "own", snapshot, tree->sites[i].own);
    write_values(json, "inclusive", snapshot, tree->sites[i].inclusive);
    hcen_json_end_object(json);
    failed |= place.failed;
  }
  hcen_json_end_array(json);
  hcen_buffer_free(&place);
  return !failed;
}

/* If a node is kept, so is its parent, whose values are no smaller. */
static bool is_kept(const hcen_tree_node *node, const hcen_snapshot *snapshot,
                    double least_share) {
  if (node->depth > MAX_FLAME_DEPTH) return false;
  for (size_t i = 0; i < snapshot->series->value_count; i++) {
    if ((double)node->values[i] > least_share * (double)snapshot->totals[i])
      return true;
  }
  return false;
}

static double choose_least_share(const hcen_call_tree *tree,
                                 const hcen_snapshot *snapshot) {
  double share = 0;
  for (;;) {
    size_t kept = 0;
    for (size_t i = 0; i < tree->node_count; i++)
      kept += is_kept(tree->nodes[i], snapshot, share);
    if (kept <= MAX_FLAME_NODES) return share;
    share = fmax(1e-6, share * 2);
  }
}

/* Each node is its parent's number, its site and its values. Nodes are numbered
 * from 1, and 0 is the root. */
static bool write_nodes(hcen_json *json, const hcen_snapshot *snapshot,
                        const hcen_call_tree *tree) {
  size_t *numbers = calloc(tree->node_count + 1, sizeof *numbers);
  if (!numbers) return false;
  double least_share = choose_least_share(tree, snapshot);
  size_t count = 0;
  hcen_json_begin_array(json, "nodes");
  for (size_t i = 0; i < tree->node_count; i++) {
    const hcen_tree_node *node = tree->nodes[i];
    if (!is_kept(node, snapshot, least_share)) continue;
    numbers[i] = ++count;
    hcen_json_begin_array(json, NULL);
    hcen_json_uint(json, NULL, node->parent ? numbers[node->parent->index] : 0);
    hcen_json_uint(json, NULL, node->site);
    write_values(json, NULL, snapshot, node->values);
    hcen_json_end_array(json);
  }
  hcen_json_end_array(json);
  hcen_json_uint(json, "nodesLeftOut", tree->node_count - count);
  free(numbers);
  return true;
}

bool hcen_write_breakdown_data(hcen_json *json, const hcen_snapshot *snapshot) {
  hcen_call_tree tree;
  hcen_json_begin_object(json, NULL);
  hcen_json_string(json, "series", snapshot->series->name);
  hcen_json_bool(json, "isLevel", hcen_snapshot_is_level(snapshot));
  hcen_json_seconds(json, "time", snapshot->time_ns);
  hcen_json_uint(json, "flags", snapshot->flags);
  hcen_json_uint(json, "mainColumn", snapshot->ranking_value);
  write_columns(json, snapshot);
  bool written = hcen_call_tree_build(&tree, snapshot) &&
                 write_sites(json, snapshot, &tree) &&
                 write_nodes(json, snapshot, &tree);
  hcen_json_end_object(json);
  hcen_call_tree_free(&tree);
  return written;
}

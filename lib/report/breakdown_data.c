#include "lib/report/breakdown_data.h"

#include "lib/base/error.h"
#include "lib/profile/naming.h"
#include "lib/read/catalog.h"
#include "lib/report/call_tree.h"
#include "lib/report/labels.h"
#include "lib/report/packing.h"
#include "lib/report/stretches.h"

static void write_columns(hcen_json *json, const hcen_series_info *series) {
  static const char *const kinds[] = {[HCEN_LEVEL] = "level",
                                      [HCEN_DELTA] = "delta",
                                      [HCEN_CUMULATIVE] = "cumulative"};
  hcen_json_uint(json, "mainColumn", hcen_main_value(series));
  hcen_json_begin_array(json, "columns");
  for (size_t i = 0; i < series->value_count; i++) {
    const hcen_value_column *column = &series->values[i];
    hcen_json_begin_object(json, NULL);
    hcen_json_string(json, "name", column->name);
    hcen_json_string(json, "unit", column->unit);
    hcen_json_string(json, "kind", kinds[column->kind]);
    hcen_json_bool(json, "shown", hcen_page_shows_value(column));
    hcen_json_end_object(json);
  }
  hcen_json_end_array(json);
}

/* Writes a label, and empties it. False if it lacked memory. */
static bool spend_label(hcen_json *json, const char *key, hcen_buffer *label) {
  hcen_write_label(json, key, hcen_buffer_text(label));
  bool is_whole = !label->failed;
  hcen_buffer_free(label);
  return is_whole;
}

static void append_key(hcen_buffer *out, hcen_key key) {
  if (key.path && hcen_is_path_piece(key.path->identity))
    hcen_append_pieces(out, key.path);
  else
    hcen_append_site(out, key.path ? key.path->identity : key.identity);
}

static bool write_identity(hcen_json *json, hcen_key key) {
  const hcen_identity *identity = key.path ? key.path->identity : key.identity;
  hcen_buffer name = {0}, place = {0};
  if (key.path && hcen_is_path_piece(identity))
    hcen_append_pieces(&name, key.path);
  else
    hcen_buffer_append_text(&name, hcen_identity_name(identity));
  hcen_append_location(&place, identity);
  hcen_write_facts(json, "facts", identity,
                   (const char *const[]){"name", NULL});
  bool named = spend_label(json, "name", &name);
  return spend_label(json, "place", &place) && named;
}

/* A row is named for its first key, and has the others beside that. */
static bool write_bucket(hcen_json *json, const hcen_series_info *series,
                         const hcen_bucket *bucket) {
  bool written = write_identity(json, bucket->keys[0]);
  hcen_json_begin_object(json, "otherKeys");
  for (size_t i = 1; i < series->key_count; i++) {
    hcen_buffer label = {0};
    append_key(&label, bucket->keys[i]);
    written &= spend_label(json, series->keys[i].name, &label);
  }
  hcen_json_end_object(json);
  return written;
}

static bool write_sites(hcen_json *json, const hcen_series_info *series,
                        const hcen_grouping *sites) {
  bool written = true;
  hcen_json_begin_array(json, NULL);
  for (size_t i = 0; i < sites->count; i++) {
    const hcen_group *site = sites->groups[i];
    hcen_json_begin_object(json, NULL);
    written &=
        sites->key == HCEN_BY_ID
            ? write_bucket(json, series, hcen_catalog_bucket_at(series, i))
            : write_identity(json, (hcen_key){site->identity, site->path});
    hcen_json_end_object(json);
  }
  hcen_json_end_array(json);
  return written;
}

/* A node is how far back its parent is, and its site and role in one number. A
 * bucket is how far its node is from that of the bucket before. */
static bool write_tree(hcen_json *json, const hcen_series_info *series,
                       const hcen_call_tree *tree) {
  hcen_buffer nodes = {0}, buckets = {0};
  for (size_t i = 0; i < tree->node_count; i++) {
    const hcen_tree_node *node = tree->nodes[i];
    hcen_pack_number(&nodes, node->number - node->parent);
    hcen_pack_number(&nodes, node->site * HCEN_TREE_ROLE_COUNT + node->role);
  }
  for (size_t i = 0, previous = 0; i < tree->bucket_count; i++) {
    hcen_pack_signed(&buckets,
                     (int64_t)tree->node_of_bucket[i] - (int64_t)previous);
    previous = tree->node_of_bucket[i];
  }
  hcen_json_bool(json, "hasPaths", tree->has_paths);
  hcen_json_uint(json, "nodeCount", tree->node_count);
  hcen_json_uint(json, "bucketCount", tree->bucket_count);
  bool written = hcen_write_packed(json, "nodes", &nodes);
  written &= hcen_write_packed(json, "buckets", &buckets);
  hcen_json_begin_array(json, "sites");
  for (size_t role = 0; role < HCEN_TREE_ROLE_COUNT; role++)
    written &= write_sites(json, series, &tree->sites[role]);
  hcen_json_end_array(json);
  return written;
}

hcen_status hcen_write_breakdown_data(hcen_json *json, hcen_profile *profile,
                                      const hcen_series_info *series,
                                      hcen_series_size size, size_t runs,
                                      hcen_error *error) {
  hcen_json_begin_object(json, NULL);
  hcen_json_string(json, "series", series->name);
  hcen_json_uint(json, "scale", hcen_profile_scale(profile));
  write_columns(json, series);
  hcen_call_tree tree;
  bool written =
      hcen_call_tree_build(&tree, series) && write_tree(json, series, &tree);
  size_t bucket_count = tree.bucket_count;
  hcen_call_tree_free(&tree);
  hcen_status status =
      written ? hcen_write_stretches(json, profile, series, bucket_count, size,
                                     runs, error)
              : hcen_fail_memory(error);
  hcen_json_end_object(json);
  return status;
}

#include "lib/report/call_tree.h"

#include <stdlib.h>
#include <string.h>

#include "lib/base/memory.h"
#include "lib/profile/naming.h"
#include "lib/read/catalog.h"
#include "lib/read/hash_table.h"

typedef struct hcen_tree_entry {
  hcen_tree_node node; /* First, so that a node's address frees its entry. */
  size_t place[2];     /* One more than the parent's index, and the site. */
  UT_hash_handle hh;
  uint64_t values[];
} tree_entry;

typedef struct builder {
  hcen_call_tree *tree;
  const hcen_series_info *series;
  hcen_tree_node **node_of_path;  /* By the path's index. */
  const hcen_path_node **pending; /* Paths that wait for their parent's node. */
} builder;

void hcen_call_tree_free(hcen_call_tree *tree) {
  HASH_CLEAR(hh, tree->by_place);
  for (size_t i = 0; i < tree->node_count; i++) free(tree->nodes[i]);
  free(tree->nodes);
  free(tree->sites);
  hcen_grouping_free(&tree->names);
}

/* With a `path` that ends in a piece such as "[*]", the site is the whole run
 * of pieces, as in `top --by holder`. */
static const hcen_group *site_of(hcen_call_tree *tree,
                                 const hcen_identity *identity,
                                 const hcen_path_node *path) {
  if (!HCEN_RESERVE(NULL, tree->sites, tree->site_capacity,
                    tree->names.count + 1))
    return NULL;
  tree->names.key = path ? HCEN_BY_HOLDER : HCEN_BY_SITE;
  return hcen_group_of_bucket(
      &tree->names, &(hcen_bucket){.identity = identity, .path = path});
}

static hcen_tree_node *child_of(builder *state, hcen_tree_node *parent,
                                const hcen_group *name) {
  if (!name) return NULL;
  hcen_call_tree *tree = state->tree;
  size_t site = name->index;
  size_t place[2] = {parent ? parent->index + 1 : 0, site};
  tree_entry *entry;
  HASH_FIND(hh, tree->by_place, place, sizeof place, entry);
  if (entry) return &entry->node;
  if (!HCEN_RESERVE(NULL, tree->nodes, tree->node_capacity,
                    tree->node_count + 1))
    return NULL;
  entry =
      calloc(1, sizeof *entry + state->series->value_count * sizeof(uint64_t));
  if (!entry) return NULL;
  entry->node = (hcen_tree_node){tree->node_count, parent, site,
                                 parent ? parent->depth + 1 : 1, entry->values};
  memcpy(entry->place, place, sizeof place);
  tree->nodes[tree->node_count++] = &entry->node;
  HASH_ADD(hh, tree->by_place, place, sizeof place, entry);
  return entry->hh.tbl ? &entry->node : NULL;
}

static void add_values(const builder *state, uint64_t *sums,
                       const uint64_t *values) {
  for (size_t i = 0; i < state->series->value_count; i++)
    sums[i] = hcen_sum(sums[i], values[i]);
}

static hcen_tree_node *node_of(builder *state, const hcen_path_node *path) {
  size_t count = 0;
  for (; path && !state->node_of_path[path->index]; path = path->parent)
    state->pending[count++] = path;
  hcen_tree_node *node = path ? state->node_of_path[path->index] : NULL;
  while (count > 0) {
    path = state->pending[--count];
    node = child_of(state, node, site_of(state->tree, path->identity, path));
    if (!node) return NULL;
    state->node_of_path[path->index] = node;
  }
  return node;
}

/* An imported -hc band has its innermost cost centre as its identity, which
 * makes no leaf. A holder, though, may well hold more of its own kind. */
static bool has_leaf(const hcen_series_info *series,
                     const hcen_bucket *bucket) {
  if (hcen_series_is_stacks(series)) return false;
  return !bucket->path || bucket->path->identity != bucket->identity ||
         strcmp(series->name, "holders") == 0;
}

static bool add_leaf(builder *state, hcen_tree_node *parent,
                     const hcen_bucket *bucket, const uint64_t *values) {
  if (!has_leaf(state->series, bucket)) return true;
  hcen_tree_node *leaf =
      child_of(state, parent, site_of(state->tree, bucket->identity, NULL));
  if (leaf) add_values(state, leaf->values, values);
  return leaf != NULL;
}

static bool add_with_path(builder *state, const hcen_bucket *bucket,
                          const uint64_t *values) {
  hcen_tree_node *innermost = node_of(state, bucket->path);
  if (!innermost) return false;
  add_values(state, state->tree->sites[innermost->site].own, values);
  for (hcen_tree_node *node = innermost; node; node = node->parent) {
    add_values(state, node->values, values);
    hcen_tree_site *site = &state->tree->sites[node->site];
    if (site->last_bucket != bucket->index + 1)
      add_values(state, site->inclusive, values);
    site->last_bucket = bucket->index + 1;
  }
  return add_leaf(state, innermost, bucket, values);
}

static bool add_bucket(builder *state, const hcen_bucket *bucket,
                       const uint64_t *values) {
  if (bucket->path) return add_with_path(state, bucket, values);
  bool has_paths = hcen_series_has_paths(state->series);
  /* What has no path, such as unattributed bytes, stands for itself. */
  const hcen_group *name = site_of(state->tree, bucket->identity, NULL);
  if (!name) return false;
  add_values(state, state->tree->sites[name->index].own, values);
  add_values(state, state->tree->sites[name->index].inclusive, values);
  return !has_paths || add_leaf(state, NULL, bucket, values);
}

/* A path's index is above those of its ancestors, so this is room for them. */
static bool allocate_paths(builder *state, size_t bucket_count) {
  size_t count = 1;
  for (size_t i = 0; i < bucket_count; i++) {
    const hcen_path_node *path = hcen_catalog_bucket_at(state->series, i)->path;
    if (path && path->index >= count) count = path->index + 1;
  }
  state->node_of_path = calloc(count, sizeof *state->node_of_path);
  state->pending = calloc(count, sizeof *state->pending);
  return state->node_of_path && state->pending;
}

bool hcen_call_tree_build(hcen_call_tree *tree, const hcen_snapshot *snapshot) {
  *tree = (hcen_call_tree){0};
  builder state = {.tree = tree, .series = snapshot->series};
  bool built = allocate_paths(&state, snapshot->bucket_count);
  for (size_t i = 0; built && i < snapshot->bucket_count; i++) {
    const uint64_t *values = hcen_snapshot_row(snapshot, i);
    if (values)
      built =
          add_bucket(&state, hcen_catalog_bucket_at(state.series, i), values);
  }
  free(state.node_of_path);
  free(state.pending);
  return built;
}

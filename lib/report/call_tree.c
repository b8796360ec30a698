#include "lib/report/call_tree.h"

#include <stdlib.h>
#include <string.h>

#include "lib/base/memory.h"
#include "lib/profile/gaps.h"
#include "lib/read/catalog.h"
#include "lib/read/hash_table.h"

#define NO_MEMORY SIZE_MAX

typedef struct hcen_tree_entry {
  hcen_tree_node node; /* First, so that a node's address frees its entry. */
  size_t place[3];     /* Its parent, role and site. */
  UT_hash_handle hh;
} tree_entry;

typedef struct builder {
  hcen_call_tree *tree;
  const hcen_series_info *series;
  size_t *node_of_path;           /* By the path's index; 0 until it has one. */
  const hcen_path_node **pending; /* Paths that wait for their parent's node. */
} builder;

void hcen_call_tree_free(hcen_call_tree *tree) {
  HASH_CLEAR(hh, tree->by_place);
  for (size_t i = 0; i < tree->node_count; i++) free(tree->nodes[i]);
  free(tree->nodes);
  free(tree->node_of_bucket);
  for (size_t i = 0; i < HCEN_TREE_ROLE_COUNT; i++)
    hcen_grouping_free(&tree->sites[i]);
}

/* The number of the child whose site is the bucket's group under `key`. */
static size_t child_of(hcen_call_tree *tree, size_t parent, hcen_tree_role role,
                       hcen_group_key key, const hcen_bucket *bucket) {
  tree->sites[role].key = key;
  const hcen_group *site = hcen_group_of_bucket(&tree->sites[role], bucket);
  if (!site || parent == NO_MEMORY) return NO_MEMORY;
  size_t place[3] = {parent, role, site->index};
  tree_entry *entry;
  HASH_FIND(hh, tree->by_place, place, sizeof place, entry);
  if (entry) return entry->node.number;
  if (!HCEN_RESERVE(NULL, tree->nodes, tree->node_capacity,
                    tree->node_count + 1) ||
      !(entry = calloc(1, sizeof *entry)))
    return NO_MEMORY;
  tree->nodes[tree->node_count++] = &entry->node;
  entry->node = (hcen_tree_node){tree->node_count, parent, role, site->index};
  memcpy(entry->place, place, sizeof place);
  HASH_ADD(hh, tree->by_place, place, sizeof place, entry);
  return entry->hh.tbl ? entry->node.number : NO_MEMORY;
}

static size_t past_any_gap(hcen_call_tree *tree, size_t node,
                           const hcen_path_node *outer,
                           const hcen_path_node *inner) {
  if (!outer || !hcen_path_has_gap(outer, inner)) return node;
  return child_of(tree, node, HCEN_TREE_GAP, HCEN_BY_NAME,
                  &(hcen_bucket){.identity = &hcen_gap});
}

/* A link is labelled as in `top --by holder`. */
static size_t node_of(builder *state, const hcen_path_node *path) {
  size_t count = 0;
  for (; path && !state->node_of_path[path->index]; path = path->parent)
    state->pending[count++] = path;
  size_t node = path ? state->node_of_path[path->index] : 0;
  while (count > 0) {
    path = state->pending[--count];
    node = past_any_gap(state->tree, node, path->parent, path);
    node = child_of(state->tree, node, HCEN_TREE_LINK, HCEN_BY_HOLDER,
                    &(hcen_bucket){.identity = path->identity, .path = path});
    state->node_of_path[path->index] = node;
  }
  return node;
}

/* A heap by stack may repeat the innermost link as its identity, which makes no
 * leaf. A holder, though, may well hold more of its own kind. */
static bool has_leaf(const hcen_series_info *series,
                     const hcen_bucket *bucket) {
  return !hcen_series_is_stacks(series) &&
         (bucket->path->identity != bucket->identity ||
          strcmp(series->name, "heap") != 0);
}

static size_t place_bucket(builder *state, const hcen_bucket *bucket) {
  hcen_call_tree *tree = state->tree;
  if (!tree->has_paths && state->series->key_count > 1)
    return child_of(tree, 0, HCEN_TREE_LINK, HCEN_BY_ID, bucket);
  /* What has no path, such as unattributed bytes, stands for itself. */
  if (!bucket->path)
    return child_of(tree, 0, HCEN_TREE_LINK, HCEN_BY_SITE, bucket);
  size_t node =
      past_any_gap(tree, node_of(state, bucket->path), bucket->path, NULL);
  if (!has_leaf(state->series, bucket)) return node;
  return child_of(tree, node, HCEN_TREE_LEAF, HCEN_BY_SITE,
                  &(hcen_bucket){.identity = bucket->identity});
}

/* A path's index is above those of its ancestors, so this is room for them. */
static bool allocate(builder *state) {
  hcen_call_tree *tree = state->tree;
  size_t count = 1;
  for (size_t i = 0; i < tree->bucket_count; i++) {
    const hcen_path_node *path = hcen_catalog_bucket_at(state->series, i)->path;
    if (path && path->index >= count) count = path->index + 1;
  }
  state->node_of_path = calloc(count, sizeof *state->node_of_path);
  state->pending = calloc(count, sizeof *state->pending);
  tree->node_of_bucket = calloc(tree->bucket_count + 1, sizeof(size_t));
  return state->node_of_path && state->pending && tree->node_of_bucket;
}

static bool has_one_path(const hcen_series_info *series) {
  size_t count = 0;
  for (size_t i = 0; i < series->key_count; i++)
    count += series->keys[i].domain == NULL;
  return count == 1;
}

bool hcen_call_tree_build(hcen_call_tree *tree,
                          const hcen_series_info *series) {
  *tree = (hcen_call_tree){.has_paths = has_one_path(series),
                           .bucket_count = hcen_catalog_bucket_count(series)};
  builder state = {.tree = tree, .series = series};
  bool built = allocate(&state);
  for (size_t i = 0; built && i < tree->bucket_count; i++) {
    tree->node_of_bucket[i] =
        place_bucket(&state, hcen_catalog_bucket_at(series, i));
    built = tree->node_of_bucket[i] != NO_MEMORY;
  }
  free(state.node_of_path);
  free(state.pending);
  return built;
}

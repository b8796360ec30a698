#include "lib/report/call_tree.h"

#include <stdlib.h>
#include <string.h>

#include "lib/analyze/naming.h"
#include "lib/base/memory.h"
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
  hcen_stack stack;
  const hcen_group **site_of_identity;
  size_t identity_capacity;
} builder;

void hcen_call_tree_free(hcen_call_tree *tree) {
  HASH_CLEAR(hh, tree->by_place);
  for (size_t i = 0; i < tree->node_count; i++) free(tree->nodes[i]);
  free(tree->nodes);
  free(tree->sites);
  hcen_grouping_free(&tree->names);
}

static const hcen_group *site_of(builder *state,
                                 const hcen_identity *identity) {
  hcen_call_tree *tree = state->tree;
  size_t slot = identity ? identity->index + 1 : 0;
  if (!HCEN_RESERVE(NULL, state->site_of_identity, state->identity_capacity,
                    slot + 1) ||
      !HCEN_RESERVE(NULL, tree->sites, tree->site_capacity,
                    tree->names.count + 1))
    return NULL;
  if (!state->site_of_identity[slot])
    state->site_of_identity[slot] =
        hcen_group_of_identity(&tree->names, identity);
  return state->site_of_identity[slot];
}

static hcen_tree_node *child_of(builder *state, hcen_tree_node *parent,
                                size_t site) {
  hcen_call_tree *tree = state->tree;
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

static hcen_tree_node *descend(builder *state, hcen_tree_node *parent,
                               const hcen_identity *identity,
                               const uint64_t *values) {
  const hcen_group *site = site_of(state, identity);
  hcen_tree_node *node = site ? child_of(state, parent, site->index) : NULL;
  if (node) add_values(state, node->values, values);
  return node;
}

static bool add_path(builder *state, const hcen_bucket *bucket,
                     const uint64_t *values) {
  if (!hcen_stack_load(&state->stack, bucket->path)) return false;
  hcen_tree_node *node = NULL;
  for (size_t i = 0; i < state->stack.depth; i++) {
    node = descend(state, node, state->stack.identities[i], values);
    if (!node) return false;
    hcen_tree_site *site = &state->tree->sites[node->site];
    if (site->last_bucket != bucket->index + 1)
      add_values(state, site->inclusive, values);
    site->last_bucket = bucket->index + 1;
  }
  /* An imported -hc band has its innermost cost centre as its identity. A
   * holder, though, may well hold more of its own kind. */
  bool is_in_path =
      hcen_series_is_stacks(state->series) ||
      (bucket->path && bucket->path->identity == bucket->identity &&
       strcmp(state->series->name, "holders") != 0);
  return is_in_path || descend(state, node, bucket->identity, values);
}

static bool add_bucket(builder *state, const hcen_bucket *bucket,
                       const uint64_t *values) {
  bool has_paths = hcen_series_has_paths(state->series);
  const hcen_identity *owner = bucket->path ? bucket->path->identity
                               : has_paths  ? NULL
                                            : bucket->identity;
  const hcen_group *name = site_of(state, owner);
  if (!name) return false;
  hcen_tree_site *site = &state->tree->sites[name->index];
  add_values(state, site->own, values);
  if (!bucket->path) add_values(state, site->inclusive, values);
  return !has_paths || add_path(state, bucket, values);
}

bool hcen_call_tree_build(hcen_call_tree *tree, const hcen_snapshot *snapshot) {
  *tree = (hcen_call_tree){.names.key = HCEN_BY_SITE};
  builder state = {.tree = tree, .series = snapshot->series};
  bool built = true;
  for (size_t i = 0; built && i < snapshot->bucket_count; i++) {
    const uint64_t *values = hcen_snapshot_row(snapshot, i);
    if (values)
      built =
          add_bucket(&state, hcen_catalog_bucket_at(state.series, i), values);
  }
  free(state.stack.identities);
  free(state.site_of_identity);
  return built;
}

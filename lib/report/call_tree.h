/* A snapshot summed by site, and as a tree of sites. Paths that differ only in
 * addresses share their nodes. */
#ifndef HCEN_REPORT_CALL_TREE_H
#define HCEN_REPORT_CALL_TREE_H

#include "lib/profile/snapshot.h"
#include "lib/query/grouping.h"

typedef struct hcen_tree_site {
  uint64_t own[HCEN_MAX_VALUE_COLUMNS];
  /* Of every path through the site, each counted once. */
  uint64_t inclusive[HCEN_MAX_VALUE_COLUMNS];
  size_t last_bucket; /* One more than the last that was counted. */
} hcen_tree_site;

typedef struct hcen_tree_node {
  size_t index;
  struct hcen_tree_node *parent; /* NULL for an outermost node. */
  size_t site;
  size_t depth;
  uint64_t *values; /* Its descendants' included. */
} hcen_tree_node;

/* In a series with an identity key beside its paths, such as "holders", the
 * identities are leaves of the tree, and the sums by site are the paths'. */
typedef struct hcen_call_tree {
  hcen_grouping names;   /* By site. */
  hcen_tree_site *sites; /* As `names`. */
  size_t site_capacity;
  hcen_tree_node **nodes; /* Parents come first. */
  size_t node_count, node_capacity;
  struct hcen_tree_entry *by_place;
} hcen_call_tree;

/* False without memory; free the tree either way. */
bool hcen_call_tree_build(hcen_call_tree *tree, const hcen_snapshot *snapshot);
void hcen_call_tree_free(hcen_call_tree *tree);

#endif

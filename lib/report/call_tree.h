/* The buckets of a series as a tree of sites. Paths that differ only in
 * addresses share their nodes. The page adds up the figures. */
#ifndef HCEN_REPORT_CALL_TREE_H
#define HCEN_REPORT_CALL_TREE_H

#include "lib/query/grouping.h"

typedef enum hcen_tree_role {
  HCEN_TREE_LINK, /* Of a path; or a whole bucket, if that has no path. */
  HCEN_TREE_LEAF, /* The identity beside a path, such as what is held. */
  HCEN_TREE_GAP,  /* Stands for links that were left out. */
  HCEN_TREE_ROLE_COUNT
} hcen_tree_role;

typedef struct hcen_tree_node {
  size_t number; /* From 1; 0 is the root. */
  size_t parent; /* A lower number. */
  hcen_tree_role role;
  size_t site; /* Among the sites of that role. */
} hcen_tree_node;

typedef struct hcen_call_tree {
  /* With several paths, or none, each node is a whole bucket or several. */
  bool has_paths;
  hcen_grouping sites[HCEN_TREE_ROLE_COUNT];
  hcen_tree_node **nodes; /* In the order of their numbers. */
  size_t node_count, node_capacity;
  size_t *node_of_bucket;
  size_t bucket_count;
  struct hcen_tree_entry *by_place;
} hcen_call_tree;

/* False without memory; free the tree either way. */
bool hcen_call_tree_build(hcen_call_tree *tree, const hcen_series_info *series);
void hcen_call_tree_free(hcen_call_tree *tree);

#endif

/* The holder tree. Its branches are the links of chains that a program names:
 * variables, fields and cells, under their roots. Its leaves are strands: what
 * one holder keeps of one kind of object. A heap without holders is a tree
 * whose strands all hang from the top. */
#ifndef HCEN_FINDINGS_TREE_H
#define HCEN_FINDINGS_TREE_H

#include "lib/findings/outline.h"
#include "lib/findings/roles.h"
#include "lib/findings/shape.h"
#include "lib/profile/naming.h"
#include "lib/read/hash_table.h"

#define HCEN_NO_TRACK SIZE_MAX

typedef enum hcen_recursion {
  HCEN_NOT_RECURSIVE,
  HCEN_FOLDED,  /* Some chain came back to it. */
  HCEN_REPEATED /* It leads straight to more of itself, as `next` does. */
} hcen_recursion;

typedef struct hcen_branch {
  struct hcen_branch_key {
    struct hcen_branch *parent;
    uint64_t link;
  } key;
  struct hcen_branch *child, *sibling;
  size_t depth;
  /* Of a strand only: its largest bucket, and what it shares with the strands
   * of other holders and of the heap. */
  const hcen_bucket *bucket;
  uint64_t band;
  /* Of a holder only: its link in the chain of its largest bucket. NULL for the
   * top, and for the root that stands for all stacks. */
  const hcen_path_node *path;
  const hcen_identity *declared; /* Its link, if that ever has a line. */
  bool is_named;
  /* Its parent has one of it, however many elements the parent has. */
  bool is_single;
  hcen_recursion recursion;
  double largest; /* The peak of that bucket. */
  double bound;   /* It never holds more than this. */
  size_t track;   /* Only the larger ones have a history. */
  hcen_shape shape;
  bool is_taken; /* By a suspect. */
  UT_hash_handle hh;
} hcen_branch;

/* Zero it and set the first two. */
typedef struct hcen_tree {
  const hcen_meanings *meanings;
  const hcen_outline *outline;
  hcen_branch *top;
  hcen_branch **all; /* Each after its parent. */
  size_t count, capacity;
  hcen_branch **strand_of; /* By bucket. */
  hcen_branch **tracked;   /* By track. */
  size_t tracked_count;
  hcen_tracks bytes; /* All under a branch. */
  /* Of a strand, or of a holder's own strands. */
  hcen_tracks objects;
  hcen_branch *by_key;
} hcen_tree;

/* Each that returns false or NULL ran out of memory. */

/* From the outline's buckets, by their chains or without. */
bool hcen_tree_grow(hcen_tree *tree, bool by_chains);

/* The holder in which a chain of any series ends. It can keep `bytes`. */
hcen_branch *hcen_tree_holder(hcen_tree *tree, const hcen_path_node *path,
                              double bytes);

/* After the last of those: chooses the branches whose histories to keep. */
bool hcen_tree_prepare(hcen_tree *tree);

void hcen_tree_add_frame(hcen_tree *tree, const hcen_frame *frame);
/* After the last frame. While a thread works on a structure, as when it updates
 * a cell, a trace may find it on that thread's stack alone. Such traces are
 * left out, as they say nothing of its holder. */
void hcen_tree_leave_out_loans(hcen_tree *tree);

void hcen_tree_free(hcen_tree *tree);

/* A strand at the top that is like one of another tree, or NULL. */
const hcen_branch *hcen_tree_find_like(const hcen_tree *tree,
                                       const hcen_branch *strand);

/* A branch is under itself. */
bool hcen_is_under(const hcen_branch *branch, const hcen_branch *holder);

/* The nearest branch that both are under. */
const hcen_branch *hcen_meeting_of(const hcen_branch *a, const hcen_branch *b);

/* Visits all under `root`, each before its children; NULL after the last. */
hcen_branch *hcen_next_under(const hcen_branch *branch,
                             const hcen_branch *root);

#endif

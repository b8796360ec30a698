#include "lib/findings/tree.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "lib/base/memory.h"

enum {
  MOST_TRACKS = 4096,
  LEAST_TRACKED_BYTES = 1024,
  LONGEST_CHAIN = 64,
  LEAST_LOAN = 16 << 10,
  LONGEST_LOAN = 3, /* Bytes, and traces. */
  /* A longer path may end in "..." only because of its length. */
  LONGEST_UNCUT_PATH = 8
};

/* Keys of links that are no identity's. */
enum { ALL_STACKS = 1, STRAND_SALT = 2 };

static hcen_branch *find_branch(const hcen_tree *tree, hcen_branch *parent,
                                uint64_t link) {
  struct hcen_branch_key key = {parent, link};
  hcen_branch *found;
  HASH_FIND(hh, tree->by_key, &key, sizeof key, found);
  return found;
}

static hcen_branch *branch_of(hcen_tree *tree, hcen_branch *parent,
                              uint64_t link) {
  hcen_branch *branch = find_branch(tree, parent, link);
  if (branch) return branch;
  if (!HCEN_RESERVE(NULL, tree->all, tree->capacity, tree->count + 1) ||
      !(branch = calloc(1, sizeof *branch))) {
    return NULL;
  }
  *branch = (hcen_branch){.key = {parent, link}, .track = HCEN_NO_TRACK};
  tree->all[tree->count++] = branch;
  if (parent) {
    branch->depth = parent->depth + 1;
    branch->sibling = parent->child;
    parent->child = branch;
  }
  HASH_ADD(hh, tree->by_key, key, sizeof branch->key, branch);
  return branch->hh.tbl ? branch : NULL;
}

/* Which thread or frame comes first to a cell that several use differs from one
 * trace to the next, so the chain is cut before the cell and its field. */
static size_t steady_start(const hcen_tree *tree,
                           const hcen_path_node *const *links, size_t count) {
  hcen_role root = hcen_role_of(tree->meanings, links[0]->identity);
  if (root != HCEN_AS_FRAME && root != HCEN_AS_THREAD) return 0;
  size_t first = 0;
  for (size_t i = 1; i < count; i++) {
    const hcen_meaning *link =
        hcen_meaning_of(tree->meanings, links[i]->identity);
    if (!link->is_name) continue;
    if (link->role == HCEN_AS_CELL) return first ? first : i;
    if (first) break;
    first = i;
  }
  return 0;
}

static void note_recursion(hcen_branch *holder, const hcen_path_node *link,
                           const hcen_path_node *next) {
  bool ends_in_rest = next && next->depth <= LONGEST_UNCUT_PATH &&
                      strcmp(hcen_identity_name(next->identity), "...") == 0;
  if (ends_in_rest || link->gaps & HCEN_GAP_REPEATS) {
    holder->recursion = HCEN_REPEATED;
  } else if (link->gaps & HCEN_GAP_AFTER && !holder->recursion) {
    holder->recursion = HCEN_FOLDED;
  }
}

hcen_branch *hcen_tree_holder(hcen_tree *tree, const hcen_path_node *path,
                              double bytes) {
  while (path && path->depth > LONGEST_CHAIN) path = path->parent;
  if (!path) return tree->top;
  const hcen_path_node *links[LONGEST_CHAIN + 1] = {0};
  size_t count = path->depth;
  for (; path; path = path->parent) links[path->depth - 1] = path;

  hcen_branch *holder = tree->top;
  uint64_t key = 0;
  for (size_t i = steady_start(tree, links, count); i < count; i++) {
    const hcen_meaning *link =
        hcen_meaning_of(tree->meanings, links[i]->identity);
    if (link->role == HCEN_AS_KEY) key = key * 31 + link->site_key;
    bool is_bare_cell =
        link->role == HCEN_AS_CELL && holder->depth == 1 && !holder->is_named;
    if (i > 0 && !link->is_name && !is_bare_cell) continue;
    bool is_stack = link->role == HCEN_AS_FRAME;
    holder = branch_of(tree, holder,
                       is_stack ? ALL_STACKS : key * 31 + link->site_key);
    if (!holder) return NULL;
    holder->is_single =
        hcen_is_path_piece(links[i]->identity)
            ? key == 0
            : i > 0 &&
                  hcen_role_of(tree->meanings, links[i - 1]->identity) ==
                      HCEN_AS_ROOT &&
                  link->role == HCEN_AS_VARIABLE;
    key = 0;
    holder->is_named = link->is_name;
    if (!holder->declared && !is_stack && hcen_is_located(links[i]->identity)) {
      holder->declared = links[i]->identity;
    }
    holder->bound += bytes;
    if (!is_stack && (!holder->path || bytes > holder->largest)) {
      holder->path = links[i];
      holder->largest = bytes;
    }
    if (link->role == HCEN_AS_FIELD) {
      note_recursion(holder, links[i], links[i + 1]);
    }
  }
  return holder;
}

static uint64_t strand_key(const hcen_tree *tree, const hcen_bucket *bucket) {
  bool is_by_stack = bucket->path && !bucket->keys[0].identity;
  return STRAND_SALT +
         (is_by_stack
              ? bucket->path->index
              : hcen_meaning_of(tree->meanings, bucket->identity)->site_key);
}

static bool add_bucket(hcen_tree *tree, const hcen_bucket *bucket,
                       bool by_chains) {
  double peak = hcen_outline_figure(tree->outline, bucket->index, NULL);
  hcen_branch *holder =
      hcen_tree_holder(tree, by_chains ? bucket->path : NULL, peak);
  uint64_t key = strand_key(tree, bucket);
  hcen_branch *strand = holder ? branch_of(tree, holder, key) : NULL;
  if (!strand) return false;
  if (!strand->bucket || peak > strand->largest) {
    strand->bucket = bucket;
    strand->largest = peak;
  }
  /* A census counts a stack whole, and a trace by its frames. */
  bool is_stack =
      hcen_role_of(tree->meanings, bucket->identity) == HCEN_AS_FRAME;
  strand->band = is_stack ? ALL_STACKS : key;
  strand->bound += peak;
  tree->strand_of[bucket->index] = strand;
  return true;
}

bool hcen_tree_grow(hcen_tree *tree, bool by_chains) {
  const hcen_outline *outline = tree->outline;
  tree->strand_of = calloc(outline->bucket_count + 1, sizeof(hcen_branch *));
  tree->top = branch_of(tree, NULL, 0);
  bool grown = tree->strand_of && tree->top;
  for (size_t i = 0; grown && i < outline->bucket_count; i++) {
    grown =
        add_bucket(tree, hcen_catalog_bucket_at(outline->series, i), by_chains);
  }
  return grown;
}

static bool deserves_track(const hcen_tree *tree, const hcen_branch *branch,
                           double least) {
  /* A few small handles can keep much native memory. */
  bool is_handle =
      branch->bucket &&
      hcen_meaning_of(tree->meanings, branch->bucket->identity)->owns_native;
  return branch->bound * (is_handle ? 16 : 1) >= least;
}

static void give_track(hcen_tree *tree, hcen_branch *branch) {
  if (!branch || branch->track != HCEN_NO_TRACK) return;
  give_track(tree, branch->key.parent);
  branch->track = tree->tracked_count;
  tree->tracked[tree->tracked_count++] = branch;
}

bool hcen_tree_prepare(hcen_tree *tree) {
  double least = LEAST_TRACKED_BYTES / 2.0;
  for (size_t count = SIZE_MAX; count > MOST_TRACKS;) {
    least *= 2;
    count = 0;
    for (size_t i = 0; i < tree->count; i++) {
      count += deserves_track(tree, tree->all[i], least);
    }
  }
  tree->tracked = calloc(tree->count, sizeof(hcen_branch *));
  if (!tree->tracked) return false;
  give_track(tree, tree->top);
  for (size_t i = 0; i < tree->count; i++) {
    if (deserves_track(tree, tree->all[i], least))
      give_track(tree, tree->all[i]);
  }
  const hcen_outline *outline = tree->outline;
  return hcen_tracks_init(&tree->bytes, &outline->columns, outline->peak_ns,
                          tree->tracked_count) &&
         hcen_tracks_init(&tree->objects, &outline->columns, outline->peak_ns,
                          tree->tracked_count);
}

void hcen_tree_add_frame(hcen_tree *tree, const hcen_frame *frame) {
  size_t objects = hcen_find_value(frame->series, "objects");
  double *bytes = tree->bytes.frame;
  for (size_t row = 0; row < frame->row_count; row++) {
    size_t bucket = frame->buckets[row]->index;
    if (bucket >= tree->outline->bucket_count) continue;
    const hcen_branch *at = tree->strand_of[bucket];
    size_t counted[] = {at->track, at->key.parent->track};
    for (size_t i = 0; i < HCEN_COUNT_OF(counted); i++) {
      if (counted[i] == HCEN_NO_TRACK) continue;
      tree->objects.frame[counted[i]] += hcen_row_value(frame, row, objects);
    }
    while (at->track == HCEN_NO_TRACK) at = at->key.parent;
    bytes[at->track] += hcen_row_value(frame, row, tree->outline->value);
  }
  for (size_t i = tree->tracked_count - 1; i > 0; i--) {
    bytes[tree->tracked[i]->key.parent->track] += bytes[i];
  }
  hcen_tracks_store(&tree->bytes, frame->time_ns);
  hcen_tracks_store(&tree->objects, frame->time_ns);
}

static bool is_a_stack(const hcen_tree *tree, const hcen_branch *root) {
  return !root->bucket &&
         (!root->path ||
          hcen_role_of(tree->meanings, root->path->identity) == HCEN_AS_THREAD);
}

/* How far a sample lies below the highest on each side of it. */
static double depth_of_dip(const hcen_history *history, size_t at,
                           double sign) {
  double sides[2] = {-INFINITY, at + 1 < history->count ? -INFINITY : INFINITY};
  for (size_t i = at > LONGEST_LOAN ? at - LONGEST_LOAN : 0;
       i <= at + LONGEST_LOAN && i < history->count; i++) {
    if (i != at)
      sides[i > at] = fmax(sides[i > at], sign * history->samples[i].bytes);
  }
  return fmin(sides[0], sides[1]) - sign * history->samples[at].bytes;
}

void hcen_tree_leave_out_loans(hcen_tree *tree) {
  hcen_history on_stacks, elsewhere;
  hcen_track_history(&tree->bytes, HCEN_NO_TRACK, &on_stacks);
  for (const hcen_branch *at = tree->top->child; at; at = at->sibling) {
    if (is_a_stack(tree, at))
      hcen_track_add_to(&tree->bytes, at->track, 1, &on_stacks);
  }
  hcen_track_history(&tree->bytes, 0, &elsewhere);
  hcen_history_add(&elsewhere, &on_stacks, -1);
  for (size_t i = 1; i < elsewhere.count; i++) {
    double lent = depth_of_dip(&elsewhere, i, 1);
    double borrowed = depth_of_dip(&on_stacks, i, -1);
    tree->bytes.is_left_out[i] = tree->objects.is_left_out[i] =
        lent > LEAST_LOAN && borrowed > lent / 2 &&
        elsewhere.count > 2 * LONGEST_LOAN;
  }
}

void hcen_tree_free(hcen_tree *tree) {
  HASH_CLEAR(hh, tree->by_key);
  for (size_t i = 0; i < tree->count; i++) free(tree->all[i]);
  free((void *)tree->all);
  free((void *)tree->strand_of);
  free((void *)tree->tracked);
  hcen_tracks_free(&tree->bytes);
  hcen_tracks_free(&tree->objects);
}

const hcen_branch *hcen_tree_find_like(const hcen_tree *tree,
                                       const hcen_branch *strand) {
  return find_branch(tree, tree->top, strand->key.link);
}

bool hcen_is_under(const hcen_branch *branch, const hcen_branch *holder) {
  while (branch && branch->depth > holder->depth) branch = branch->key.parent;
  return branch == holder;
}

const hcen_branch *hcen_meeting_of(const hcen_branch *a, const hcen_branch *b) {
  while (a != b) {
    if (a->depth > b->depth) {
      a = a->key.parent;
    } else {
      b = b->key.parent;
    }
  }
  return a;
}

hcen_branch *hcen_next_under(const hcen_branch *branch,
                             const hcen_branch *root) {
  if (branch->child) return branch->child;
  while (branch != root && !branch->sibling) branch = branch->key.parent;
  return branch == root ? NULL : branch->sibling;
}

/* The few lines of source that say most about a lead. Each was recorded while
 * the program ran; none comes from reading the source. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "lib/findings/subject.h"

enum { MOST_BLAMED = 4, MOST_TALLIED = 64 };
/* A line with less than this share of the first's bytes is left out. */
static const double LEAST_SHARE = 0.01;

typedef struct choice {
  hcen_site_role role;
  const hcen_identity *identity;
} choice;

typedef struct choices {
  const hcen_study *study;
  choice all[HCEN_MAX_SITES];
  size_t count;
} choices;

/* Bytes by line. */
typedef struct tally {
  struct tallied {
    const hcen_identity *identity;
    double bytes;
  } all[MOST_TALLIED];
  size_t count;
} tally;

static bool is_same_line(const hcen_identity *a, const hcen_identity *b) {
  return hcen_identity_line(a) == hcen_identity_line(b) &&
         strcmp(hcen_identity_field(a, "file"),
                hcen_identity_field(b, "file")) == 0;
}

static const hcen_meaning *meaning_of(const choices *chosen,
                                      const hcen_identity *identity) {
  return hcen_meaning_of(&chosen->study->evidence->meanings, identity);
}

static void choose(choices *chosen, hcen_site_role role,
                   const hcen_identity *identity) {
  bool holds = role == HCEN_SITE_HOLDS;
  if (!hcen_is_located(identity) ||
      chosen->count >= (holds ? HCEN_MAX_SITES : MOST_BLAMED)) {
    return;
  }
  for (size_t i = 0; i < chosen->count; i++) {
    const choice *known = &chosen->all[i];
    bool is_first_holder = holds && chosen->all[chosen->count - 1].role != role;
    if (is_same_line(known->identity, identity) && !is_first_holder) return;
  }
  chosen->all[chosen->count++] = (choice){role, identity};
}

static void count_line(tally *lines, const hcen_identity *identity,
                       double bytes) {
  if (!hcen_is_located(identity)) return;
  size_t at = 0;
  while (at < lines->count && !is_same_line(lines->all[at].identity, identity))
    at++;
  if (at == MOST_TALLIED) return;
  if (at == lines->count)
    lines->all[lines->count++] = (struct tallied){identity, 0};
  lines->all[at].bytes += bytes;
}

static int users_then_largest(const void *left, const void *right) {
  const struct tallied *a = left;
  const struct tallied *b = right;
  int order = hcen_may_be_users(b->identity) - hcen_may_be_users(a->identity);
  return order ? order : (a->bytes < b->bytes) - (a->bytes > b->bytes);
}

static void choose_largest(choices *chosen, hcen_site_role role, tally *lines,
                           size_t most) {
  qsort(lines->all, lines->count, sizeof *lines->all, users_then_largest);
  double largest = 0;
  for (size_t i = 0; i < lines->count; i++) {
    largest = fmax(largest, lines->all[i].bytes);
  }
  for (size_t i = 0; i < lines->count && most > 0; i++) {
    if (lines->all[i].bytes <= LEAST_SHARE * largest) continue;
    choose(chosen, role, lines->all[i].identity);
    most--;
  }
}

/* The lines of the objects that have, or that lack, a role. */
static void choose_objects(choices *chosen, hcen_site_role site_role,
                           hcen_role role, bool has_it, size_t most) {
  const hcen_study *study = chosen->study;
  tally lines = {0};
  for (size_t i = 0; i < study->gainer_count; i++) {
    const hcen_gainer *gainer = &study->gainers[i];
    const hcen_identity *object = gainer->strand->bucket->identity;
    hcen_role own = meaning_of(chosen, object)->role;
    /* A frame's line is where it waits, and not where its data was made. */
    if (has_it ? own != role : own == role || own == HCEN_AS_FRAME) continue;
    if (has_it && !hcen_may_be_users(object)) continue;
    count_line(&lines, object, gainer->bytes);
    /* In a profiling build, the innermost cost centre. */
    const hcen_branch *band =
        hcen_tree_find_like(&study->evidence->heap, gainer->strand);
    if (band && band->bucket->path && band->bucket->identity == object &&
        band->bucket->path->identity != object &&
        study->evidence->heap.outline != study->evidence->holders.outline) {
      count_line(&lines, band->bucket->path->identity, gainer->bytes);
    }
  }
  choose_largest(chosen, site_role, &lines, most);
}

/* `kept_bytes` is what a writer put there that is still alive. Failing that, it
 * is what it added and did not remove. */
static void tally_writers(const choices *chosen, const hcen_identity *link,
                          tally *lines) {
  const hcen_outline *writes =
      &chosen->study->evidence->outlines[HCEN_OF_WRITES];
  for (int by_kept = 1; by_kept >= 0 && !lines->count; by_kept--) {
    for (size_t i = 0; i < writes->bucket_count; i++) {
      const hcen_bucket *bucket = hcen_catalog_bucket_at(writes->series, i);
      const hcen_identity *cell = hcen_key_identity(writes->series, bucket, 0);
      if (meaning_of(chosen, cell)->site_key !=
          meaning_of(chosen, link)->site_key)
        continue;
      double bytes = by_kept
                         ? hcen_outline_figure(writes, i, "kept_bytes")
                         : hcen_outline_figure(writes, i, "added_bytes") -
                               hcen_outline_figure(writes, i, "removed_bytes");
      if (bytes > 0)
        count_line(lines, hcen_key_identity(writes->series, bucket, 1), bytes);
    }
  }
}

/* Those of the holder, or else of the nearest link above or below it. */
static void choose_writers(choices *chosen, hcen_site_role role) {
  const hcen_study *study = chosen->study;
  const hcen_path_node *holder = study->lead->holder->path;
  tally lines = {0};
  for (const hcen_path_node *at = holder; at && !lines.count; at = at->parent) {
    bool is_thread = meaning_of(chosen, at->identity)->role == HCEN_AS_THREAD;
    if (is_thread == (role == HCEN_SITE_STARTS))
      tally_writers(chosen, at->identity, &lines);
  }
  for (const hcen_path_node *at = study->chain;
       at && at->parent && !lines.count; at = at->parent) {
    tally_writers(chosen, at->identity, &lines);
  }
  choose_largest(chosen, role, &lines, 2);
}

/* A container's own storage is allocated by the line that inserts. */
static bool is_storage(const choices *chosen, const hcen_attached *row) {
  const hcen_series_info *series =
      chosen->study->evidence->origins.outline->series;
  const hcen_path_node *chain = row->bucket->path;
  if (row->holder != chosen->study->lead->holder || !chain) return false;
  return meaning_of(chosen, hcen_key_identity(series, row->bucket, 2))->role ==
             HCEN_AS_SPINE ||
         (hcen_is_path_piece(chain->identity) &&
          meaning_of(chosen, chain->identity)->is_name);
}

static double bytes_per_object(const hcen_attachment *origins,
                               const hcen_attached *row) {
  size_t bucket = row->bucket->index;
  return row->peak /
         fmax(hcen_outline_figure(origins->outline, bucket, "objects"), 1);
}

/* The outermost container that grows, as in a table of lists. Its keys may have
 * its chain too, and are smaller than it. */
static const hcen_bucket *find_storage(const choices *chosen) {
  const hcen_attachment *origins = &chosen->study->evidence->origins;
  const hcen_attached *best = NULL;
  for (size_t i = 0; i < origins->count; i++) {
    const hcen_attached *row = &origins->rows[i];
    if (!is_storage(chosen, row) ||
        hcen_lead_gain(chosen->study->lead, &origins->values, i) <= 0) {
      continue;
    }
    size_t depth = row->bucket->path->depth;
    if (!best || depth < best->bucket->path->depth ||
        (depth == best->bucket->path->depth &&
         bytes_per_object(origins, row) > bytes_per_object(origins, best))) {
      best = row;
    }
  }
  return best ? best->bucket : NULL;
}

/* What a holder shares was sampled under the chain that owns it. */
static bool is_kept_by_lead(const hcen_study *study,
                            const hcen_branch *holder) {
  if (hcen_is_under(holder, study->lead->holder)) return true;
  const hcen_sharing_tracks *shared = &study->evidence->shared;
  for (size_t i = 0; i < shared->rows.count; i++) {
    const hcen_attached *row = &shared->rows.rows[i];
    if (row->peak < study->lead->shape.rise_bytes / 4) break;
    if (hcen_is_under(row->holder, study->lead->holder) &&
        hcen_is_under(holder, row->owner) && !hcen_is_alias(shared, row)) {
      return true;
    }
  }
  return false;
}

static void choose_origins(choices *chosen) {
  const hcen_study *study = chosen->study;
  const hcen_attachment *origins = &study->evidence->origins;
  bool has_holder = study->lead->tree == &study->evidence->holders;
  tally inserting = {0}, making = {0};
  const hcen_series_info *series = origins->outline->series;
  const hcen_bucket *storage = find_storage(chosen);
  for (size_t i = 0; i < origins->count; i++) {
    const hcen_attached *row = &origins->rows[i];
    if (has_holder && !is_kept_by_lead(study, row->holder)) continue;
    bool inserts = storage && is_storage(chosen, row) &&
                   row->bucket->path->depth == storage->path->depth &&
                   hcen_key_identity(series, row->bucket, 2) ==
                       hcen_key_identity(series, storage, 2);
    count_line(inserts ? &inserting : &making, row->bucket->identity,
               hcen_lead_gain(study->lead, &origins->values, i));
  }
  choose_largest(chosen, HCEN_SITE_WRITES, &inserting, 1);
  choose_largest(chosen, HCEN_SITE_ALLOCATES, &making, MOST_BLAMED);
}

static void choose_blamed(choices *chosen) {
  const hcen_study *study = chosen->study;
  choose(chosen, HCEN_SITE_ALLOCATES, study->culprit);
  if (!study->gainer_count && !study->chain) return;
  if (study->pattern == HCEN_PILED_THREADS && hcen_thread_of(study)) {
    choose_writers(chosen, HCEN_SITE_STARTS);
    if (!chosen->count) choose(chosen, HCEN_SITE_STARTS, hcen_thread_of(study));
  } else if (study->pattern == HCEN_DEEP_STACK) {
    choose_objects(chosen, HCEN_SITE_RECURSES, HCEN_AS_FRAME, true, 2);
  } else if (study->pattern == HCEN_SUSPENSION_CHAIN) {
    choose_objects(chosen, HCEN_SITE_ALLOCATES, HCEN_AS_SUSPENSION, true, 2);
  }
  choose_writers(chosen, HCEN_SITE_WRITES);
  size_t before = chosen->count;
  choose_origins(chosen);
  /* Where allocations are sampled, an object's own line is its class's. */
  if (chosen->count == before) {
    choose_objects(chosen, HCEN_SITE_ALLOCATES, HCEN_AS_OVERHEAD, false,
                   MOST_BLAMED);
  }
}

static void choose_holders(choices *chosen) {
  const hcen_study *study = chosen->study;
  for (const hcen_branch *at = study->lead->holder; at->depth > 0;
       at = at->key.parent) {
    choose(chosen, HCEN_SITE_HOLDS, at->declared);
  }
  hcen_stack chain = {0};
  if (!hcen_stack_load(&chain, study->chain)) return;
  for (size_t i = 0; i < chain.depth; i++) {
    const hcen_identity *link = chain.identities[i];
    bool is_inside =
        study->lead->holder->is_named && meaning_of(chosen, link)->is_name;
    if (!is_inside) choose(chosen, HCEN_SITE_HOLDS, link);
  }
  free((void *)chain.identities);
}

bool hcen_find_sites(hcen_subject *subject, const hcen_study *study,
                     hcen_source_files *sources) {
  choices chosen = {.study = study};
  choose_blamed(&chosen);
  choose_holders(&chosen);
  for (size_t i = 0; i < chosen.count; i++) {
    const hcen_identity *identity = chosen.all[i].identity;
    const char *name = meaning_of(&chosen, identity)->name;
    name += hcen_is_path_piece(identity) && name[0] == '.';
    hcen_site *site = &subject->sites[subject->site_count++];
    *site = (hcen_site){.role = chosen.all[i].role,
                        .name = strdup(name),
                        .file = strdup(hcen_identity_field(identity, "file")),
                        .line = hcen_identity_line(identity)};
    if (!site->name || !site->file ||
        !hcen_quote_line(sources, identity, &site->source)) {
      return false;
    }
  }
  return true;
}

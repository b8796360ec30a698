#include "lib/findings/subject.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "lib/findings/holder_names.h"

/* Of a lead's gain. */
static const double NOTABLE_SHARE = 0.2;
static const double NEGLIGIBLE_SHARE = 0.05;
static const double LEAST_NEW_THREADS = 4;

static const hcen_meaning *meaning_of(const hcen_study *study,
                                      const hcen_identity *identity) {
  return hcen_meaning_of(&study->evidence->meanings, identity);
}

static int by_gain(const void *left, const void *right) {
  const hcen_gainer *a = left;
  const hcen_gainer *b = right;
  if (a->bytes != b->bytes) return a->bytes < b->bytes ? 1 : -1;
  if (a->strand->bound != b->strand->bound) {
    return a->strand->bound < b->strand->bound ? 1 : -1;
  }
  return a->strand->key.link < b->strand->key.link ? -1 : 1;
}

/* Suspensions hold each other if a trace saw them do so, or if they pile up
 * while no structure grows that could hold them. */
static bool is_suspension_chain(const hcen_study *study) {
  double all = 0, self_held = 0;
  for (size_t i = 0; i < study->gainer_count; i++) {
    const hcen_bucket *bucket = study->gainers[i].strand->bucket;
    const hcen_meaning *object = meaning_of(study, bucket->identity);
    const hcen_path_node *link = study->chain ? bucket->path : NULL;
    while (link &&
           meaning_of(study, link->identity)->site_key != object->site_key) {
      link = link->parent;
    }
    all += study->gainers[i].bytes;
    if (link && object->role == HCEN_AS_SUSPENSION) {
      self_held += study->gainers[i].bytes;
    }
  }
  double structure = hcen_lead_share(study->lead, HCEN_AS_DATA) +
                     hcen_lead_share(study->lead, HCEN_AS_SPINE);
  return self_held >= NOTABLE_SHARE * all || structure < NEGLIGIBLE_SHARE;
}

static bool threads_pile_up(const hcen_study *study) {
  const hcen_lead *lead = study->lead;
  const hcen_attachment *threads = &study->evidence->threads;
  double gained = 0;
  for (size_t i = 0; i < threads->count; i++) {
    if (!hcen_is_about_thread(study, threads->rows[i].bucket)) continue;
    gained += hcen_lead_gain(lead, &threads->values, i);
  }
  return gained >= LEAST_NEW_THREADS;
}

static hcen_pattern find_pattern(const hcen_study *study) {
  const hcen_lead *lead = study->lead;
  if (!study->gainer_count) return HCEN_PLAIN_GROWTH;
  double stacks = hcen_lead_share(lead, HCEN_AS_FRAME);
  double threads = hcen_lead_share(lead, HCEN_AS_THREAD);
  if (threads_pile_up(study) ||
      (threads >= NEGLIGIBLE_SHARE / 5 && stacks + threads >= NOTABLE_SHARE)) {
    return HCEN_PILED_THREADS;
  }
  if (stacks > 2 * NOTABLE_SHARE) return HCEN_DEEP_STACK;
  if (hcen_lead_share(lead, HCEN_AS_SUSPENSION) >= NOTABLE_SHARE) {
    return is_suspension_chain(study) ? HCEN_SUSPENSION_CHAIN
                                      : HCEN_SOME_SUSPENSIONS;
  }
  return hcen_lead_share(lead, HCEN_AS_OVERHEAD) > 0.5 ? HCEN_UNATTRIBUTED
                                                       : HCEN_PLAIN_GROWTH;
}

/* The traces saw only a part of the time. */
static void scale_to_rise(hcen_study *study) {
  double traced = 0;
  for (size_t i = 0; i < study->gainer_count; i++)
    traced += study->gainers[i].bytes;
  for (size_t i = 0; i < study->gainer_count; i++) {
    study->gainers[i].bytes *= study->lead->shape.rise_bytes / traced;
  }
}

/* If nearly all of the growth is waste, the line that wastes is to blame. */
static const hcen_identity *find_waster(const hcen_study *study) {
  const hcen_lead *lead = study->lead;
  const hcen_attachment *waste = &study->evidence->waste;
  for (size_t i = 0; i < waste->count && !lead->native_part; i++) {
    if (hcen_is_under(waste->rows[i].holder, lead->holder) &&
        hcen_lead_gain(lead, &waste->values, i) >
            (1 - NOTABLE_SHARE) * lead->shape.rise_bytes) {
      return waste->rows[i].bucket->identity;
    }
  }
  return NULL;
}

/* A sentence has no room for the folders of an absolute path. */
static void append_line(hcen_buffer *out, const char *file, uint64_t line) {
  hcen_buffer_printf(out, "%s:%" PRIu64,
                     file[0] == '/' ? strrchr(file, '/') + 1 : file, line);
}

bool hcen_study_lead(hcen_study *study, const hcen_evidence *evidence,
                     const hcen_lead *lead) {
  hcen_gainer *gainers = calloc(lead->strand_count + 1, sizeof *gainers);
  *study = (hcen_study){.evidence = evidence, .lead = lead, .gainers = gainers};
  if (!gainers) return false;
  for (size_t i = 0; i < lead->strand_count; i++) {
    const hcen_branch *strand = lead->strands[i];
    gainers[i] = (hcen_gainer){
        strand, hcen_lead_gain(lead, &lead->tree->bytes, strand->track)};
  }
  qsort(gainers, lead->strand_count, sizeof *gainers, by_gain);
  while (gainers[study->gainer_count].bytes >= 1) study->gainer_count++;
  if (lead->is_shared_out) scale_to_rise(study);
  if (!study->gainer_count && lead->strand_count) {
    gainers[study->gainer_count++].bytes = 0;
  }
  if (lead->tree == &evidence->holders) {
    study->chain = study->gainer_count ? gainers[0].strand->bucket->path
                                       : lead->holder->path;
  }
  study->pattern = find_pattern(study);
  if (lead->measure == HCEN_BY_GAIN) study->culprit = find_waster(study);
  return true;
}

void hcen_study_free(hcen_study *study) { free(study->gainers); }

const hcen_identity *hcen_thread_of(const hcen_study *study) {
  const hcen_path_node *path = study->lead->holder->path;
  while (path && meaning_of(study, path->identity)->role != HCEN_AS_THREAD) {
    path = path->parent;
  }
  return path && !study->lead->holder->is_named ? path->identity : NULL;
}

bool hcen_is_about_thread(const hcen_study *study, const hcen_bucket *bucket) {
  const hcen_identity *thread = hcen_thread_of(study);
  return thread && meaning_of(study, bucket->identity)->site_key ==
                       meaning_of(study, thread)->site_key;
}

/* The largest that has more to its name than an address. */
static const hcen_identity *main_object(const hcen_study *study) {
  for (size_t i = 0; i < study->gainer_count && i < HCEN_MAX_MEMBERS; i++) {
    const hcen_identity *object = study->gainers[i].strand->bucket->identity;
    bool has_name = object && hcen_identity_name(object) != object->id &&
                    meaning_of(study, object)->role != HCEN_AS_OVERHEAD;
    if (has_name && (study->pattern != HCEN_DEEP_STACK || !study->chain ||
                     meaning_of(study, object)->role == HCEN_AS_FRAME)) {
      return object;
    }
  }
  return study->gainer_count ? study->gainers[0].strand->bucket->identity
                             : NULL;
}

static bool is_member(const hcen_study *study, const hcen_identity *link) {
  for (size_t i = 0; i < study->gainer_count && i < HCEN_MAX_MEMBERS; i++) {
    const hcen_identity *object = study->gainers[i].strand->bucket->identity;
    if (meaning_of(study, object)->name_key ==
        meaning_of(study, link)->name_key)
      return true;
  }
  return false;
}

/* Which frame reaches an object first is chance, so the outermost object of the
 * user's that does not grow itself says more. */
static const hcen_identity *outer_object(const hcen_study *study) {
  const hcen_identity *found = NULL;
  for (const hcen_path_node *at = study->chain; at && at->parent;
       at = at->parent) {
    if (is_member(study, at->identity)) {
      found = NULL;
    } else if (meaning_of(study, at->identity)->role == HCEN_AS_DATA &&
               hcen_is_located(at->identity)) {
      found = at->identity;
    }
  }
  return found;
}

/* For a chain with no name in it: its first link that says where it is. */
static const hcen_identity *telling_root(const hcen_study *study) {
  const hcen_identity *root = NULL;
  for (const hcen_path_node *at = study->chain; at; at = at->parent) {
    hcen_role role = meaning_of(study, at->identity)->role;
    bool is_frame = role == HCEN_AS_FRAME;
    bool is_on_stack =
        !at->parent ||
        meaning_of(study, at->parent->identity)->role == HCEN_AS_THREAD;
    if (!is_on_stack || role == HCEN_AS_OVERHEAD) continue;
    if (is_frame ? hcen_is_located(at->identity) : !root && !at->parent) {
      root = at->identity;
    }
  }
  return root;
}

void hcen_append_subject_name(hcen_buffer *out, const hcen_study *study) {
  const hcen_lead *lead = study->lead;
  size_t start = out->length;
  hcen_append_holder_name(out, &study->evidence->meanings, lead->holder->path);
  if (out->length > start) return;
  const hcen_identity *object = main_object(study);
  const hcen_identity *root = telling_root(study);
  if (study->pattern == HCEN_PILED_THREADS) {
    if (hcen_thread_of(study)) root = hcen_thread_of(study);
    hcen_buffer_printf(out, "%s%sthreads",
                       root ? meaning_of(study, root)->name : "",
                       root ? " " : "");
  } else if (study->pattern == HCEN_DEEP_STACK && hcen_is_located(object)) {
    hcen_buffer_printf(out, "the stack of %s", meaning_of(study, object)->name);
  } else if (lead->native_part && !study->gainer_count) {
    hcen_buffer_append_text(out, lead->native_part);
  } else {
    hcen_buffer_append_text(out, meaning_of(study, object)->name);
    bool is_frame = meaning_of(study, root)->role == HCEN_AS_FRAME;
    const hcen_identity *outer = is_frame ? outer_object(study) : NULL;
    if (!root) return;
    const char *what =
        meaning_of(study, root)->role == HCEN_AS_THREAD ? "the thread " : "";
    hcen_buffer_printf(out, " held by %s%s",
                       is_frame && !outer ? "a stack frame of " : what,
                       meaning_of(study, outer ? outer : root)->name);
  }
}

static int members_by_gain(const void *left, const void *right) {
  double a = ((const hcen_member *)left)->bytes;
  double b = ((const hcen_member *)right)->bytes;
  return (a < b) - (a > b);
}

static bool list_members(hcen_subject *subject, const hcen_study *study) {
  hcen_member *members = subject->members;
  for (size_t i = 0; i < study->gainer_count; i++) {
    const hcen_branch *strand = study->gainers[i].strand;
    const hcen_branch *band =
        hcen_tree_find_like(&study->evidence->heap, strand);
    const hcen_bucket *bucket = band ? band->bucket : strand->bucket;
    const char *name = meaning_of(study, bucket->identity)->name;
    size_t at = 0;
    while (at < subject->member_count && strcmp(members[at].name, name) != 0)
      at++;
    if (at == HCEN_MAX_MEMBERS) continue;
    if (at == subject->member_count) {
      members[subject->member_count++] =
          (hcen_member){.bucket = bucket, .name = strdup(name)};
      if (!members[at].name) return false;
    }
    members[at].bytes += study->gainers[i].bytes;
  }
  qsort(members, subject->member_count, sizeof *members, members_by_gain);
  return true;
}

static bool describe_cell(hcen_subject *subject, const hcen_study *study) {
  const hcen_identity *link = study->lead->holder->declared;
  if (meaning_of(study, link)->role != HCEN_AS_CELL) return true;
  const char *type = hcen_identity_field(link, "type");
  hcen_buffer aside = {0};
  hcen_buffer_printf(&aside, "the %s made at ", type ? type : "cell");
  append_line(&aside, hcen_identity_field(link, "file"),
              hcen_identity_line(link));
  return (subject->aside = hcen_take_text(&aside)) != NULL;
}

bool hcen_describe_subject(hcen_subject *subject, const hcen_study *study,
                           hcen_source_files *sources) {
  hcen_buffer name = {0};
  hcen_append_subject_name(&name, study);
  subject->name = hcen_take_text(&name);
  const hcen_path_node *chain = study->chain;
  if (chain && chain->identity->role != HCEN_ROLE_ORDINARY) chain = NULL;
  return subject->name && describe_cell(subject, study) &&
         list_members(subject, study) &&
         hcen_spell_chain(&study->evidence->meanings, chain, &subject->holders,
                          &subject->holder_count) &&
         hcen_find_sites(subject, study, sources);
}

const hcen_site *hcen_guilty_site(const hcen_subject *subject) {
  const hcen_site *first = &subject->sites[0];
  return subject->site_count && first->role != HCEN_SITE_HOLDS ? first : NULL;
}

void hcen_append_blame(hcen_buffer *out, const hcen_subject *subject) {
  static const char *const deeds[] = {
      [HCEN_SITE_ALLOCATES] = "makes the data",
      [HCEN_SITE_WRITES] = "puts the data there",
      [HCEN_SITE_STARTS] = "starts them",
      [HCEN_SITE_RECURSES] = "recurses"};
  const hcen_site *site = hcen_guilty_site(subject);
  if (!site) return;
  hcen_buffer_append_text(out, "; ");
  append_line(out, site->file, site->line);
  hcen_buffer_printf(out, " %s", deeds[site->role]);
}

void hcen_subject_free(hcen_subject *subject) {
  free(subject->name);
  free(subject->summary);
  free(subject->aside);
  for (size_t i = 0; i < subject->member_count; i++) {
    free(subject->members[i].name);
  }
  for (size_t i = 0; i < subject->holder_count; i++) free(subject->holders[i]);
  free((void *)subject->holders);
  for (size_t i = 0; i < subject->site_count; i++) {
    free(subject->sites[i].name);
    free(subject->sites[i].file);
    free(subject->sites[i].source);
  }
}

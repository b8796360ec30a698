/* A suspect's name, members and chain, and the sentences about it. */
#include "lib/findings/suspect.h"

#include <stdlib.h>
#include <string.h>

#include "lib/findings/object_kind.h"
#include "lib/profile/naming.h"
#include "lib/text/units.h"

/* Of a suspect's growth. */
static const double NOTABLE_SHARE = 0.2;
static const double NEGLIGIBLE_SHARE = 0.05;

char *hcen_take_text(hcen_buffer *buffer) {
  const char *text = hcen_buffer_text(buffer);
  char *copy = buffer->failed ? NULL : strdup(text);
  hcen_buffer_free(buffer);
  return copy;
}

static hcen_object_kind kind_of_share(const hcen_share *share) {
  hcen_object_kind kind = hcen_kind_of(share->band->bucket->identity);
  return kind == HCEN_KIND_FRAME ? HCEN_KIND_STACK : kind;
}

static double share_of_kind(const hcen_cluster *cluster,
                            hcen_object_kind kind) {
  double rise = 0;
  for (size_t i = 0; i < cluster->count; i++) {
    const hcen_share *share = &cluster->shares[i];
    if (kind_of_share(share) == kind) rise += share->shape.rise_bytes;
  }
  return rise / cluster->shape.rise_bytes;
}

/* Thunks hold each other if a trace saw them do so, or if they pile up while no
 * structure grows that could hold them. */
static bool is_thunk_chain(const hcen_cluster *cluster) {
  double self_held = 0;
  for (size_t i = 0; i < cluster->count; i++) {
    const hcen_share *share = &cluster->shares[i];
    if (kind_of_share(share) != HCEN_KIND_THUNK) continue;
    for (size_t link = 0; link < share->chain.depth; link++) {
      if (share->chain.links[link] != share->band->bucket->identity) continue;
      self_held += share->shape.rise_bytes / cluster->shape.rise_bytes;
      break;
    }
  }
  return self_held >= NOTABLE_SHARE ||
         (share_of_kind(cluster, HCEN_KIND_THUNK) >= NOTABLE_SHARE &&
          share_of_kind(cluster, HCEN_KIND_OTHER) < NEGLIGIBLE_SHARE);
}

static bool is_thread_leak(const hcen_cluster *cluster) {
  return share_of_kind(cluster, HCEN_KIND_THREAD) > 0 &&
         share_of_kind(cluster, HCEN_KIND_STACK) >= NOTABLE_SHARE;
}

static bool is_deep(const hcen_cluster *cluster) {
  return !is_thread_leak(cluster) &&
         share_of_kind(cluster, HCEN_KIND_STACK) > 0.4;
}

static char *member_name(const hcen_bucket *bucket) {
  hcen_buffer name = {0};
  hcen_append_object_name(&name, bucket->identity);
  return hcen_take_text(&name);
}

static int members_by_rise(const void *left, const void *right) {
  double a = ((const hcen_member *)left)->bytes;
  double b = ((const hcen_member *)right)->bytes;
  return (a < b) - (a > b);
}

static bool list_members(hcen_suspect *suspect, const hcen_cluster *cluster) {
  hcen_member *members = suspect->subject.members;
  for (size_t i = 0; i < cluster->count; i++) {
    const hcen_bucket *bucket = cluster->shares[i].band->bucket;
    size_t at = 0;
    while (at < suspect->subject.member_count && members[at].bucket != bucket)
      at++;
    if (at == HCEN_MAX_MEMBERS) continue;
    if (at == suspect->subject.member_count) {
      members[suspect->subject.member_count++] =
          (hcen_member){.bucket = bucket, .name = member_name(bucket)};
      if (!members[at].name) return false;
    }
    members[at].bytes += cluster->shares[i].shape.rise_bytes;
  }
  qsort(members, suspect->subject.member_count, sizeof *members,
        members_by_rise);
  return true;
}

static bool is_path(const hcen_stack *chain) {
  return chain->depth > 0 &&
         hcen_kind_of(chain->identities[0]) == HCEN_KIND_PATH_PIECE;
}

static char *joined_path(const hcen_stack *chain, size_t depth) {
  hcen_buffer path = {0};
  for (size_t i = 0; i < depth; i++) {
    hcen_buffer_append_text(&path, hcen_identity_name(chain->identities[i]));
  }
  return hcen_take_text(&path);
}

/* The path to the container, not to any one of its entries. */
static char *container_path(const hcen_stack *chain, size_t common_depth) {
  size_t depth = common_depth > 0 ? common_depth : chain->depth;
  if (depth > chain->depth) depth = chain->depth;
  for (; depth > 1; depth--) {
    const char *piece = hcen_identity_name(chain->identities[depth - 1]);
    if (strcmp(piece, "[*]") != 0 && strcmp(piece, "...") != 0 &&
        strcmp(piece, "<key>") != 0) {
      break;
    }
  }
  return joined_path(chain, depth);
}

static char *holder_name(const hcen_identity *holder) {
  hcen_buffer name = {0};
  bool located = hcen_identity_field(holder, "file") != NULL;
  if (located && hcen_kind_of(holder) == HCEN_KIND_FRAME) {
    hcen_buffer_append_text(&name, "a stack frame of ");
  }
  hcen_append_object_name(&name, holder);
  if (located) {
    hcen_buffer_append_text(&name, " (");
    hcen_append_location(&name, holder);
    hcen_buffer_append_text(&name, ")");
  }
  return hcen_take_text(&name);
}

static bool list_holders(hcen_suspect *suspect, const hcen_stack *chain) {
  if (chain->depth == 0) return true;
  size_t count = is_path(chain) ? 1 : chain->depth;
  suspect->subject.holders = calloc(count, sizeof *suspect->subject.holders);
  if (!suspect->subject.holders) return false;
  for (size_t i = 0; i < count; i++) {
    char *name = is_path(chain) ? joined_path(chain, chain->depth)
                                : holder_name(chain->identities[i]);
    if (!name) return false;
    /* One line can make several info tables. */
    if (i > 0 &&
        strcmp(name,
               suspect->subject.holders[suspect->subject.holder_count - 1]) ==
            0) {
      free(name);
    } else {
      suspect->subject.holders[suspect->subject.holder_count++] = name;
    }
  }
  return true;
}

/* The largest member that has more to its name than an address. */
static const hcen_member *main_member(const hcen_suspect *suspect) {
  for (size_t i = 0; i < suspect->subject.member_count; i++) {
    const hcen_identity *object = suspect->subject.members[i].bucket->identity;
    if (object && hcen_identity_name(object) != object->id &&
        hcen_kind_of(object) != HCEN_KIND_OVERHEAD) {
      return &suspect->subject.members[i];
    }
  }
  return &suspect->subject.members[0];
}

static char *suspect_name(const hcen_suspect *suspect,
                          const hcen_cluster *cluster,
                          const hcen_stack *chain) {
  if (is_path(chain)) return container_path(chain, cluster->common_depth);
  hcen_buffer name = {0};
  hcen_buffer_append_text(
      &name, is_thread_leak(cluster) ? "threads" : main_member(suspect)->name);
  if (chain->depth == 0) return hcen_take_text(&name);
  const hcen_identity *root = chain->identities[0];
  bool on_stack = hcen_kind_of(root) == HCEN_KIND_FRAME;
  if (!on_stack || hcen_identity_field(root, "file")) {
    bool is_stack = is_thread_leak(cluster) || is_deep(cluster);
    hcen_buffer_append_text(&name, is_stack ? " in " : " held by ");
    hcen_append_object_name(&name, root);
  }
  return hcen_take_text(&name);
}

static const char *explanation(const hcen_suspect *suspect,
                               const hcen_cluster *cluster) {
  const hcen_identity *largest = suspect->subject.members[0].bucket->identity;
  if (suspect->thunk_chain) {
    return "This is a chain of thunks: each unevaluated step holds the one "
           "before. Force the value when it is stored, with a strict field, a "
           "bang pattern or a strict update.";
  }
  if (is_thread_leak(cluster)) {
    return "Threads are started and do not end, or their ids are kept.";
  }
  if (is_deep(cluster)) {
    return "A stack keeps getting deeper: a loop calls itself and still has "
           "work to do when the call returns.";
  }
  if (share_of_kind(cluster, HCEN_KIND_THUNK) >= NOTABLE_SHARE) {
    return "Much of it is unevaluated thunks, which keep alive all that they "
           "need.";
  }
  if (largest && largest->role != HCEN_ROLE_ORDINARY) {
    return "The census could not tell what these bytes are.";
  }
  return NULL;
}

static char *suspect_summary(const hcen_suspect *suspect,
                             const hcen_cluster *cluster) {
  const hcen_shape *shape = &suspect->shape;
  hcen_buffer text = {0};
  hcen_buffer_printf(
      &text, "%s by %s a second: %s between %.1f s and %.1f s.",
      shape->kind == HCEN_SHAPE_RISING_FLOOR
          ? "It is freed again and again, but what stays behind grows"
          : "It grows",
      hcen_format_bytes(hcen_whole_bytes(shape->bytes_per_second)).text,
      hcen_format_bytes(hcen_whole_bytes(shape->rise_bytes)).text,
      shape->from_seconds, shape->to_seconds);
  const char *more = explanation(suspect, cluster);
  if (more) hcen_buffer_printf(&text, " %s", more);
  return hcen_take_text(&text);
}

bool hcen_describe_suspect(hcen_suspect *suspect, const hcen_growth *growth,
                           const hcen_cluster *cluster,
                           hcen_source_files *sources) {
  const hcen_share *largest = &cluster->shares[0];
  const hcen_bucket *holding = largest->holdings ? largest->holdings[0] : NULL;
  hcen_stack chain = {0};
  suspect->shape = cluster->shape;
  suspect->thunk_chain = is_thunk_chain(cluster);
  if (hcen_stack_load(&chain, holding ? holding->path : NULL) &&
      list_members(suspect, cluster) && list_holders(suspect, &chain) &&
      hcen_find_sites(suspect, growth, cluster, sources)) {
    suspect->subject.name = suspect_name(suspect, cluster, &chain);
    suspect->subject.summary = suspect_summary(suspect, cluster);
  }
  free((void *)chain.identities);
  return suspect->subject.name && suspect->subject.summary;
}

#include "lib/query/grouping.h"

#include <stdlib.h>
#include <string.h>

#include "lib/base/memory.h"
#include "lib/ghc/meaning/files.h"
#include "lib/profile/gaps.h"
#include "lib/read/hash_table.h"

typedef struct hcen_group_entry {
  hcen_group group; /* First, so that a group's address frees its entry. */
  UT_hash_handle hh;
  char label[];
} group_entry;

const char *hcen_group_key_name(hcen_group_key key) {
  static const char *const names[] = {"site", "id",     "name",   "kind",
                                      "type", "module", "label",  "line",
                                      "file", "stack",  "holder", "writer"};
  return names[key];
}

static const hcen_identity *as_labelled(const hcen_grouping *grouping,
                                        const hcen_identity *identity) {
  return identity && identity != &hcen_gap && grouping->stand_in
             ? grouping->stand_in(grouping->context, identity)
             : identity;
}

static bool append_known(hcen_buffer *out, const char *text) {
  hcen_buffer_append_text(out, text);
  return true;
}

static bool append_unknown(hcen_buffer *out, const char *key) {
  hcen_buffer_printf(out, "(no %s)", key);
  return false;
}

static bool append_field(hcen_buffer *out, const hcen_identity *identity,
                         const char *key) {
  const char *value = hcen_identity_field(identity, key);
  return value ? append_known(out, value) : append_unknown(out, key);
}

static bool append_stack(hcen_grouping *grouping, const hcen_path_node *path) {
  hcen_buffer *out = &grouping->label;
  hcen_stack stack = {0};
  if (!path) return append_known(out, hcen_identity_name(NULL));
  if (!hcen_stack_load_with_gaps(&stack, path)) out->failed = true;
  for (size_t i = 0; i < stack.depth; i++) {
    if (i > 0) hcen_buffer_append_text(out, " > ");
    hcen_append_site(out, as_labelled(grouping, stack.identities[i]));
  }
  free(stack.identities);
  return true;
}

static bool append_site(hcen_buffer *out, const hcen_identity *identity) {
  hcen_append_site(out, identity);
  return true;
}

static bool append_holder(hcen_grouping *grouping, const hcen_path_node *path) {
  hcen_buffer *out = &grouping->label;
  if (!path) return append_unknown(out, "holder");
  if (!hcen_is_path_piece(path->identity)) {
    return append_site(out, as_labelled(grouping, path->identity));
  }
  hcen_append_pieces(out, path);
  return true;
}

/* Only for the series "writes", whose keys are a cell and a writer. */
static bool append_writer(hcen_grouping *grouping, const hcen_bucket *bucket) {
  hcen_buffer *out = &grouping->label;
  if (!bucket->keys) return append_unknown(out, "writer");
  hcen_key writer = bucket->keys[1];
  hcen_append_site(
      out, as_labelled(grouping,
                       writer.path ? writer.path->identity : writer.identity));
  hcen_buffer_append_text(out, " to ");
  return append_site(out, as_labelled(grouping, bucket->identity));
}

static bool append_name(hcen_grouping *grouping,
                        const hcen_identity *identity) {
  const char *name = hcen_identity_name(identity);
  if (grouping->pools_addresses && hcen_is_bare_address(identity)) {
    return append_unknown(&grouping->label, "name");
  }
  return append_known(&grouping->label, grouping->drops_serial_numbers
                                            ? hcen_ghc_skip_serial_number(name)
                                            : name);
}

/* Returns false if the provenance lacks the key. */
static bool append_label(hcen_grouping *grouping, const hcen_bucket *bucket) {
  hcen_buffer *out = &grouping->label;
  hcen_group_key key = grouping->key;
  const hcen_identity *identity = as_labelled(grouping, bucket->identity);
  /* What is missing from a census must stay in sight in every view. */
  if (identity && identity->role != HCEN_ROLE_ORDINARY && key != HCEN_BY_ID) {
    return append_known(out, hcen_identity_name(identity));
  }
  switch (key) {
    case HCEN_BY_SITE:
      return hcen_identity_field(identity, "file")
                 ? append_site(out, identity)
                 : append_name(grouping, identity);
    case HCEN_BY_ID:
      return append_known(out, bucket->id);
    case HCEN_BY_NAME:
      return append_name(grouping, identity);
    case HCEN_BY_KIND:
    case HCEN_BY_TYPE:
    case HCEN_BY_MODULE:
    case HCEN_BY_LABEL:
    case HCEN_BY_FILE:
      return append_field(out, identity, hcen_group_key_name(key));
    case HCEN_BY_LINE:
      return hcen_append_location(out, identity) || append_unknown(out, "line");
    case HCEN_BY_STACK:
      return append_stack(grouping, bucket->path);
    case HCEN_BY_HOLDER:
      return append_holder(grouping, bucket->path);
    case HCEN_BY_WRITER:
      return append_writer(grouping, bucket);
  }
  return false;
}

static const hcen_group *add_group(hcen_grouping *grouping,
                                   const hcen_bucket *bucket, bool known) {
  const char *label = hcen_buffer_text(&grouping->label);
  size_t length = grouping->label.length;
  if (grouping->label.failed ||
      !HCEN_RESERVE(NULL, grouping->groups, grouping->capacity,
                    grouping->count + 1)) {
    return NULL;
  }
  group_entry *entry = calloc(1, sizeof *entry + length + 1);
  if (!entry) return NULL;
  memcpy(entry->label, label, length + 1);
  entry->group = (hcen_group){grouping->count, entry->label, known,
                              bucket->identity, bucket->path};
  HASH_ADD_KEYPTR(hh, grouping->by_label, entry->label, (unsigned)length,
                  entry);
  if (!entry->hh.tbl) {
    free(entry);
    return NULL;
  }
  grouping->groups[grouping->count++] = &entry->group;
  return &entry->group;
}

const hcen_group *hcen_group_of_bucket(hcen_grouping *grouping,
                                       const hcen_bucket *bucket) {
  hcen_buffer *label = &grouping->label;
  hcen_buffer_truncate(label, 0);
  bool known = append_label(grouping, bucket);
  const char *text = hcen_buffer_text(label);
  if (label->failed) return NULL;
  group_entry *entry;
  HASH_FIND(hh, grouping->by_label, text, (unsigned)label->length, entry);
  return entry ? &entry->group : add_group(grouping, bucket, known);
}

const hcen_group *hcen_group_of_identity(hcen_grouping *grouping,
                                         const hcen_identity *identity) {
  hcen_bucket bucket = {
      .id = identity ? identity->id : hcen_identity_name(NULL),
      .identity = identity};
  return hcen_group_of_bucket(grouping, &bucket);
}

void hcen_grouping_free(hcen_grouping *grouping) {
  HASH_CLEAR(hh, grouping->by_label);
  for (size_t i = 0; i < grouping->count; i++) free(grouping->groups[i]);
  free(grouping->groups);
  hcen_buffer_free(&grouping->label);
  *grouping = (hcen_grouping){.key = grouping->key};
}

#include "lib/profile/naming.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "lib/base/memory.h"
#include "lib/text/units.h"

const hcen_frame_flag hcen_frame_flags[] = {
    {HCEN_FRAME_ESTIMATED, "estimated",
     "the runtime could only guess at some sizes, or at what is live"},
    {HCEN_FRAME_INCOMPLETE, "incomplete", "some of the heap was not reached"},
    {HCEN_FRAME_OVERFLOWED, "overflowed",
     "totals hold, but some detail did not fit; raise memory= in HEAPCENSUS"},
    {HCEN_FRAME_OVERCOUNTED, "overcounted",
     "more was counted than the collector says is live"},
    {0, NULL, NULL}};

const char *hcen_identity_name(const hcen_identity *identity) {
  static const char *const keys[] = {"name", "label", "kind"};
  if (!identity) return "(root)";
  if (identity->role == HCEN_ROLE_OVERFLOW) return "(overflow)";
  if (identity->role == HCEN_ROLE_UNATTRIBUTED) return "(unattributed)";
  for (size_t i = 0; i < HCEN_COUNT_OF(keys); i++) {
    const char *name = hcen_identity_field(identity, keys[i]);
    if (name) return name;
  }
  return identity->id;
}

const char *hcen_bucket_name(const hcen_series_info *series,
                             const hcen_bucket *bucket) {
  return series->key_count ? hcen_identity_name(bucket->identity)
                           : series->name;
}

bool hcen_is_bare_address(const hcen_identity *identity) {
  return identity && identity->domain && identity->domain->addresses &&
         strcmp(hcen_identity_name(identity), identity->id) == 0 &&
         !hcen_identity_field(identity, "file");
}

uint64_t hcen_identity_line(const hcen_identity *identity) {
  const char *text = hcen_identity_field(identity, "line");
  uint64_t line;
  return text && hcen_parse_count(text, &line) ? line : 0;
}

bool hcen_append_location(hcen_buffer *out, const hcen_identity *identity) {
  const char *file = hcen_identity_field(identity, "file");
  if (!file) return false;
  uint64_t line = hcen_identity_line(identity);
  hcen_buffer_append_text(out, file);
  if (line) hcen_buffer_printf(out, ":%" PRIu64, line);
  return true;
}

void hcen_append_site(hcen_buffer *out, const hcen_identity *identity) {
  hcen_buffer_append_text(out, hcen_identity_name(identity));
  if (!hcen_identity_field(identity, "file")) return;
  hcen_buffer_append_text(out, " (");
  hcen_append_location(out, identity);
  hcen_buffer_append_text(out, ")");
}

bool hcen_stack_load(hcen_stack *stack, const hcen_path_node *path) {
  stack->depth = 0;
  if (!path) return true;
  if (!hcen_reserve(NULL, &stack->identities, &stack->capacity, path->depth,
                    sizeof *stack->identities)) {
    return false;
  }
  stack->depth = path->depth;
  for (; path; path = path->parent) {
    stack->identities[path->depth - 1] = path->identity;
  }
  return true;
}

static void append_names(hcen_buffer *out, const hcen_path_node *path,
                         size_t first, const char *separator) {
  hcen_stack stack = {0};
  if (!hcen_stack_load(&stack, path)) out->failed = true;
  for (size_t i = first; i < stack.depth; i++) {
    if (i > first) hcen_buffer_append_text(out, separator);
    hcen_buffer_append_text(out, hcen_identity_name(stack.identities[i]));
  }
  free(stack.identities);
}

bool hcen_is_path_piece(const hcen_identity *identity) {
  const char *kind = hcen_identity_field(identity, "kind");
  return kind && strcmp(kind, "path") == 0;
}

void hcen_append_pieces(hcen_buffer *out, const hcen_path_node *path) {
  const hcen_path_node *before = path;
  while (before && hcen_is_path_piece(before->identity)) {
    before = before->parent;
  }
  append_names(out, path, before ? before->depth : 0, "");
}

void hcen_append_path(hcen_buffer *out, const hcen_path_node *path,
                      const char *separator) {
  append_names(out, path, 0, separator);
}

static size_t path_key_count(const hcen_series_info *series) {
  size_t count = 0;
  for (size_t i = 0; i < series->key_count; i++) {
    if (!series->keys[i].domain) count++;
  }
  return count;
}

bool hcen_series_has_paths(const hcen_series_info *series) {
  return path_key_count(series) > 0;
}

bool hcen_series_is_stacks(const hcen_series_info *series) {
  return series->key_count > 0 && path_key_count(series) == series->key_count;
}

size_t hcen_find_value(const hcen_series_info *series, const char *name) {
  size_t column = 0;
  while (column < series->value_count &&
         strcmp(series->values[column].name, name) != 0) {
    column++;
  }
  return column;
}

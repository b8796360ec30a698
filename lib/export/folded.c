/* Folded stacks, as flame graph tools read them: "outer;inner 42". */
#include <stdlib.h>
#include <string.h>

#include "lib/base/error.h"
#include "lib/export/export.h"
#include "lib/export/stack_table.h"
#include "lib/profile/scaled.h"
#include "lib/read/hash_table.h"
#include "lib/text/escape.h"

/* Buckets that read the same share a line. Lines can be long and many, so a
 * 128-bit hash stands for the text. */
typedef struct folded_line {
  uint64_t hash[2];
  size_t bucket;
  uint64_t value;
  UT_hash_handle hh;
} folded_line;

typedef struct folder {
  hcen_stack_table table;
  folded_line *lines; /* One for each bucket; only those in `index` count. */
  folded_line *index;
  hcen_buffer site, escaped, text;
} folder;

static void append_frame(folder *self, const hcen_identity *identity) {
  hcen_buffer_truncate(&self->site, 0);
  hcen_append_site(&self->site, identity);
  hcen_buffer_truncate(&self->escaped, 0);
  hcen_append_escaped(&self->escaped, hcen_buffer_text(&self->site));
  for (const char *rest = hcen_buffer_text(&self->escaped); *rest;) {
    size_t length = strcspn(rest, ";");
    hcen_buffer_append(&self->text, rest, length);
    rest += length;
    if (!*rest) break;
    hcen_buffer_append_text(&self->text, "\\x3b");
    rest++;
  }
  self->text.failed |= self->site.failed || self->escaped.failed;
}

static bool spell_stack(folder *self, size_t bucket) {
  if (!hcen_stack_table_load(&self->table, bucket)) return false;
  hcen_buffer_truncate(&self->text, 0);
  for (size_t i = 0; i < self->table.stack.depth; i++) {
    if (i > 0) hcen_buffer_append_text(&self->text, ";");
    append_frame(self, self->table.stack.identities[i]);
  }
  return !self->text.failed;
}

static bool add_to_line(folder *self, size_t bucket, uint64_t value) {
  if (!spell_stack(self, bucket)) return false;
  folded_line *line = &self->lines[bucket], *same = NULL;
  for (size_t half = 0; half < 2; half++)
    line->hash[half] = hcen_hash(self->text.bytes, self->text.length, half);
  HASH_FIND(hh, self->index, line->hash, sizeof line->hash, same);
  if (same) {
    same->value = hcen_sum(same->value, value);
    return true;
  }
  line->bucket = bucket;
  line->value = value;
  HASH_ADD(hh, self->index, hash, sizeof line->hash, line);
  return line->hh.tbl != NULL;
}

static bool gather_lines(folder *self) {
  const hcen_snapshot *snapshot = &self->table.snapshot;
  self->lines = calloc(snapshot->bucket_count + 1, sizeof *self->lines);
  if (!self->lines) return false;
  for (size_t bucket = 0; bucket < snapshot->bucket_count; bucket++) {
    const uint64_t *row = hcen_snapshot_row(snapshot, bucket);
    uint64_t value = row ? row[snapshot->ranking_value] : 0;
    if (value && !add_to_line(self, bucket, value)) return false;
  }
  return true;
}

static bool print_lines(folder *self, FILE *out) {
  for (folded_line *line = self->index; line && !ferror(out);
       line = line->hh.next) {
    if (!spell_stack(self, line->bucket)) return false;
    (void)fwrite(self->text.bytes, 1, self->text.length, out);
    (void)fprintf(
        out, " %s\n",
        hcen_format_scaled(line->value, self->table.snapshot.scale).text);
  }
  return true;
}

static hcen_status write_folded(hcen_profile *profile,
                                const hcen_selection *selection, FILE *out,
                                hcen_error *error) {
  folder self = {0};
  hcen_status status =
      hcen_stack_table_read(&self.table, profile, selection, error);
  if (status == HCEN_OK && !(gather_lines(&self) && print_lines(&self, out)))
    status = hcen_fail_memory(error);
  HASH_CLEAR(hh, self.index);
  free(self.lines);
  hcen_buffer_free(&self.site);
  hcen_buffer_free(&self.escaped);
  hcen_buffer_free(&self.text);
  hcen_stack_table_free(&self.table);
  return status;
}

const hcen_exporter hcen_folded_exporter = {
    .name = "folded",
    .heeds = HCEN_EXPORT_SERIES | HCEN_EXPORT_WINDOW | HCEN_EXPORT_MOMENT |
             HCEN_EXPORT_VALUE,
    .write = write_folded};

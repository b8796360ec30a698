#include "lib/findings/attachment.h"

#include <stdlib.h>

enum { MOST_ROWS = 4096 };

static int by_peak(const void *left, const void *right) {
  const hcen_attached *a = left;
  const hcen_attached *b = right;
  if (a->peak != b->peak) return a->peak < b->peak ? 1 : -1;
  return a->bucket->index < b->bucket->index ? -1 : 1;
}

static bool place(hcen_attached *row, const hcen_series_info *series,
                  hcen_tree *tree) {
  bool has_owner = series->key_count > 1 && hcen_series_is_stacks(series);
  const hcen_key *keys = row->bucket->keys;
  row->holder = hcen_tree_holder(
      tree, has_owner ? keys[0].path : row->bucket->path, row->peak);
  row->owner = hcen_tree_holder(tree, has_owner ? keys[1].path : NULL, 0);
  return row->holder && row->owner;
}

bool hcen_attach(hcen_attachment *attachment, const hcen_outline *outline,
                 const hcen_columns *columns, hcen_tree *tree) {
  size_t buckets = outline->bucket_count;
  hcen_attached *rows = calloc(buckets + 1, sizeof *rows);
  *attachment =
      (hcen_attachment){.outline = outline,
                        .rows = rows,
                        .count = buckets < MOST_ROWS ? buckets : MOST_ROWS,
                        .track_of = calloc(buckets + 1, sizeof(size_t))};
  if (!rows || !attachment->track_of) return false;
  for (size_t i = 0; i < buckets; i++) {
    rows[i].bucket = hcen_catalog_bucket_at(outline->series, i);
    rows[i].peak = hcen_outline_figure(outline, i, NULL);
  }
  qsort(rows, buckets, sizeof *rows, by_peak);
  for (size_t i = 0; i < buckets; i++) {
    attachment->track_of[rows[i].bucket->index] = i;
    if (i < MOST_ROWS && !place(&rows[i], outline->series, tree)) return false;
  }
  return hcen_tracks_init(&attachment->values, columns, tree->outline->peak_ns,
                          attachment->count);
}

void hcen_attachment_add_frame(hcen_attachment *attachment,
                               const hcen_frame *frame) {
  const hcen_outline *outline = attachment->outline;
  for (size_t row = 0; row < frame->row_count; row++) {
    size_t bucket = frame->buckets[row]->index;
    if (bucket >= outline->bucket_count) continue;
    size_t track = attachment->track_of[bucket];
    if (track >= attachment->count) continue;
    attachment->values.frame[track] =
        hcen_row_value(frame, row, outline->value);
  }
  hcen_tracks_store(&attachment->values, frame->time_ns);
}

void hcen_attachment_free(hcen_attachment *attachment) {
  free(attachment->rows);
  free(attachment->track_of);
  hcen_tracks_free(&attachment->values);
}

const hcen_identity *hcen_key_identity(const hcen_series_info *series,
                                       const hcen_bucket *bucket, size_t key) {
  if (key >= series->key_count) return NULL;
  const hcen_key *found = &bucket->keys[key];
  return found->path ? found->path->identity : found->identity;
}

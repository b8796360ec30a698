#include "lib/findings/sharing.h"

enum { MOST_REFERENCES_OF_AN_ALIAS = 8 };

bool hcen_sharing_tracks_prepare(hcen_sharing_tracks *sharing,
                                 const hcen_tree *tree) {
  const hcen_columns *columns = &sharing->rows.outline->columns;
  uint64_t peak_ns = tree->outline->peak_ns;
  size_t count = columns->count ? tree->tracked_count : 0;
  return hcen_tracks_init(&sharing->borrowed, columns, peak_ns, count) &&
         hcen_tracks_init(&sharing->references, columns, peak_ns, count) &&
         hcen_tracks_init(&sharing->lent, columns, peak_ns, count);
}

bool hcen_is_alias(const hcen_sharing_tracks *sharing,
                   const hcen_attached *row) {
  return hcen_outline_figure(sharing->rows.outline, row->bucket->index,
                             "references") <= MOST_REFERENCES_OF_AN_ALIAS;
}

static void add_up_to(hcen_tracks *tracks, const hcen_branch *from,
                      const hcen_branch *end, double value) {
  for (; from != end; from = from->key.parent) {
    if (from->track != HCEN_NO_TRACK) tracks->frame[from->track] += value;
  }
}

void hcen_sharing_tracks_add(hcen_sharing_tracks *sharing,
                             const hcen_frame *frame) {
  const hcen_attachment *rows = &sharing->rows;
  size_t references = hcen_find_value(frame->series, "references");
  size_t distinct = hcen_find_value(frame->series, "distinct_bytes");
  for (size_t i = 0; i < frame->row_count; i++) {
    size_t bucket = frame->buckets[i]->index;
    if (bucket >= rows->outline->bucket_count ||
        rows->track_of[bucket] >= rows->count) {
      continue;
    }
    const hcen_attached *row = &rows->rows[rows->track_of[bucket]];
    if (hcen_is_alias(sharing, row)) continue;
    const hcen_branch *meeting = hcen_meeting_of(row->holder, row->owner);
    add_up_to(&sharing->lent, row->owner, meeting,
              hcen_row_value(frame, i, distinct));
    if (row->holder == meeting) continue;
    add_up_to(&sharing->borrowed, row->holder, meeting,
              hcen_row_value(frame, i, rows->outline->value));
    add_up_to(&sharing->references, row->holder, row->holder->key.parent,
              hcen_row_value(frame, i, references));
  }
  hcen_attachment_add_frame(&sharing->rows, frame);
  hcen_tracks_store(&sharing->borrowed, frame->time_ns);
  hcen_tracks_store(&sharing->references, frame->time_ns);
  hcen_tracks_store(&sharing->lent, frame->time_ns);
}

void hcen_sharing_tracks_free(hcen_sharing_tracks *sharing) {
  hcen_attachment_free(&sharing->rows);
  hcen_tracks_free(&sharing->borrowed);
  hcen_tracks_free(&sharing->references);
  hcen_tracks_free(&sharing->lent);
}

/* A series whose rows are about holders, such as "origins" or "waste": each
 * bucket's place in the holder tree, and the histories of the larger ones. */
#ifndef HCEN_FINDINGS_ATTACHMENT_H
#define HCEN_FINDINGS_ATTACHMENT_H

#include "lib/findings/tree.h"

typedef struct hcen_attached {
  const hcen_bucket *bucket;
  hcen_branch *holder;
  hcen_branch *owner; /* Of a second chain, as in "shared". */
  double peak;
} hcen_attached;

typedef struct hcen_attachment {
  const hcen_outline *outline;
  hcen_attached *rows; /* By track, the largest first. */
  size_t count;
  size_t *track_of; /* By bucket. */
  hcen_tracks values;
} hcen_attachment;

/* Before hcen_tree_prepare. False without memory. */
bool hcen_attach(hcen_attachment *attachment, const hcen_outline *outline,
                 const hcen_columns *columns, hcen_tree *tree);
void hcen_attachment_add_frame(hcen_attachment *attachment,
                               const hcen_frame *frame);
void hcen_attachment_free(hcen_attachment *attachment);

/* The identity in a key column, or the innermost of the path there; or NULL. */
const hcen_identity *hcen_key_identity(const hcen_series_info *series,
                                       const hcen_bucket *bucket, size_t key);

#endif

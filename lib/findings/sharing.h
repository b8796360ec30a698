/* What holders keep of each other's objects, from the series "shared". */
#ifndef HCEN_FINDINGS_SHARING_H
#define HCEN_FINDINGS_SHARING_H

#include "lib/findings/attachment.h"

/* The tracks are by those of the holder tree. */
typedef struct hcen_sharing_tracks {
  hcen_attachment rows;
  /* What a holder keeps, object by object, that is charged to others. */
  hcen_tracks borrowed;
  hcen_tracks references; /* Its own references to those objects. */
  hcen_tracks lent;       /* What is charged to it, and others keep so too. */
} hcen_sharing_tracks;

/* After `rows` is attached and the tree prepared. False without memory. */
bool hcen_sharing_tracks_prepare(hcen_sharing_tracks *sharing,
                                 const hcen_tree *tree);
void hcen_sharing_tracks_add(hcen_sharing_tracks *sharing,
                             const hcen_frame *frame);
void hcen_sharing_tracks_free(hcen_sharing_tracks *sharing);

/* Whether a row is only another way to a container, such as a local variable
 * that names a global table, and so no holder that could be mended apart. */
bool hcen_is_alias(const hcen_sharing_tracks *sharing,
                   const hcen_attached *row);

#endif

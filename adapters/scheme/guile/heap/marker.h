/* Gathers the blocks that some words lead to. It needs the collector's lock. */
#ifndef HCEN_GUILE_MARKER_H
#define HCEN_GUILE_MARKER_H

#include "adapters/scheme/guile/code/images.h"
#include "adapters/scheme/guile/heap/blocks.h"
#include "adapters/scheme/guile/memory.h"

typedef struct hcen_guile_marker {
  hcen_word_table *blocks;
  /* Asked of an address that may be no block. */
  bool (*admits)(const void *context, const void *address);
  const void *context;
  const void **queue;
  size_t queued, queue_capacity;
  bool has_failed;
} hcen_guile_marker;

void hcen_guile_mark_words(hcen_guile_marker *marker, const scm_t_bits *words,
                           size_t count);
void hcen_guile_mark_children(hcen_guile_marker *marker, const void *block);
void hcen_guile_mark_constants(hcen_guile_marker *marker,
                               const hcen_guile_image *image);

/* Follows all that was marked. False if memory ran out. */
bool hcen_guile_finish_marking(hcen_guile_marker *marker);

#endif

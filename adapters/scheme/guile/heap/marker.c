#include "adapters/scheme/guile/heap/marker.h"

static void mark(hcen_guile_marker *marker, scm_t_bits word) {
  const void *block = (const void *)word;
  if (!hcen_guile_may_be_block(word) ||
      !marker->admits(marker->context, block) ||
      hcen_blocks_have(marker->blocks, block) || !hcen_guile_is_block(word))
    return;
  if (hcen_blocks_add(marker->blocks, block) &&
      HCEN_MAKE_ROOM(marker->queue, marker->queued, marker->queue_capacity)) {
    marker->queue[marker->queued++] = block;
  } else {
    marker->has_failed = true;
  }
}

void hcen_guile_mark_words(hcen_guile_marker *marker, const scm_t_bits *words,
                           size_t count) {
  for (size_t i = 0; i < count; i++) mark(marker, words[i]);
}

void hcen_guile_mark_children(hcen_guile_marker *marker, const void *block) {
  hcen_guile_block whole = hcen_guile_block_at(block);
  scm_t_bits scratch[2];
  hcen_guile_words words = hcen_guile_strong_words(&whole, scratch);
  hcen_guile_mark_words(marker, words.start, words.count);
}

void hcen_guile_mark_constants(hcen_guile_marker *marker,
                               const hcen_guile_image *image) {
  scm_t_bits word;
  for (hcen_bytes rest = image->data;
       hcen_bytes_take(&rest, &word, sizeof word);)
    mark(marker, word);
}

bool hcen_guile_finish_marking(hcen_guile_marker *marker) {
  while (marker->queued && !marker->has_failed)
    hcen_guile_mark_children(marker, marker->queue[--marker->queued]);
  hcen_guile_free(marker->queue);
  return !marker->has_failed;
}

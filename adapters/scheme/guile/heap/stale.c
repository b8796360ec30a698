#include "adapters/scheme/guile/heap/stale.h"

#include "adapters/scheme/guile/heap/marker.h"

/* ---- What dead entries lead to ---- */

/* A module is a root, and leads to nearly everything. */
static bool is_no_module(const void *modules, const void *address) {
  return !hcen_blocks_have(modules, address);
}

static void suspect_if_dead(void *start, size_t bytes, void *context) {
  if (bytes != HCEN_GUILE_ENTRY_BYTES) return;
  hcen_guile_marker *marker = context;
  hcen_guile_block block = hcen_guile_block_at(start);
  scm_t_bits scratch[2];
  if (!hcen_guile_strong_words(&block, scratch).is_dead_entry) return;
  marker->has_failed |= !hcen_blocks_add(marker->blocks, start);
  hcen_guile_mark_words(marker, &scratch[1], 1);
}

static bool suspect(hcen_guile_stale *stale,
                    const hcen_guile_modules *modules) {
  hcen_word_table roots = {0};
  hcen_guile_marker marker = {
      .blocks = &stale->suspected, .admits = is_no_module, .context = &roots};
  for (size_t i = 0; i < modules->count; i++)
    marker.has_failed |=
        !hcen_blocks_add(&roots, SCM_UNPACK_POINTER(modules->items[i].object));
  GC_enumerate_reachable_objects_inner(suspect_if_dead, &marker);
  bool done = hcen_guile_finish_marking(&marker);
  hcen_word_table_clear(&roots);
  return done;
}

/* ---- What something else holds too ---- */

static bool may_be_rescued(const void *suspected, const void *address) {
  if (!hcen_blocks_have(suspected, address)) return false;
  hcen_guile_block block = hcen_guile_block_at(address);
  scm_t_bits scratch[2];
  return !hcen_guile_strong_words(&block, scratch).is_dead_entry;
}

static void rescue_children(void *start, size_t bytes, void *context) {
  (void)bytes;
  hcen_guile_marker *marker = context;
  if (!hcen_blocks_have(marker->context, start))
    hcen_guile_mark_children(marker, start);
}

static bool rescue(hcen_guile_stale *stale, const hcen_guile_stacks *stacks) {
  hcen_guile_marker marker = {.blocks = &stale->rescued,
                              .admits = may_be_rescued,
                              .context = &stale->suspected};
  GC_enumerate_reachable_objects_inner(rescue_children, &marker);
  size_t count;
  hcen_guile_image *const *images = hcen_guile_images(&count);
  for (size_t i = 0; i < count; i++)
    hcen_guile_mark_constants(&marker, images[i]);
  for (size_t i = 0; i < stacks->count; i++) {
    const hcen_guile_frame *frame = &stacks->items[i].innermost;
    if (frame->top)
      hcen_guile_mark_words(&marker, &frame->sp->as_bits,
                            (size_t)(frame->top - frame->sp));
  }
  return hcen_guile_finish_marking(&marker);
}

void hcen_guile_find_stale(hcen_guile_stale *stale,
                           const hcen_guile_modules *modules,
                           const hcen_guile_stacks *stacks) {
  *stale = (hcen_guile_stale){0};
  if (modules->incomplete || stacks->incomplete || !suspect(stale, modules) ||
      (stale->suspected.count && !rescue(stale, stacks)))
    hcen_guile_stale_free(stale);
}

void hcen_guile_stale_free(hcen_guile_stale *stale) {
  hcen_word_table_clear(&stale->suspected);
  hcen_word_table_clear(&stale->rescued);
}

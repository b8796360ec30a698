#include "adapters/scheme/guile/heap/blocks.h"

/* An entry of a weak table is the only block that Guile gives a layout. The
 * collector keeps that in the block's last word, as a bitmap. */
enum { ENTRY_NEXT = 1, ENTRY_KEY = 2, ENTRY_VALUE = 3 };

static bool is_strong(scm_t_bits layout, unsigned word) {
  return layout >> (8 * sizeof layout - 1 - word) & 1;
}

hcen_guile_words hcen_guile_strong_words(const hcen_guile_block *block,
                                         scm_t_bits scratch[2]) {
  const scm_t_bits *words = block->words;
  size_t count = block->kind == GC_I_PTRFREE ? 0 : block->bytes / sizeof *words;
  if (block->kind == GC_I_NORMAL ||
      count * sizeof *words != HCEN_GUILE_ENTRY_BYTES ||
      (words[count - 1] & GC_DS_TAGS) != GC_DS_BITMAP)
    return (hcen_guile_words){words, count, false};
  scm_t_bits layout = words[count - 1];
  scratch[0] = words[ENTRY_NEXT];
  scratch[1] = is_strong(layout, ENTRY_KEY)     ? words[ENTRY_KEY]
               : is_strong(layout, ENTRY_VALUE) ? words[ENTRY_VALUE]
                                                : 0;
  bool is_dead = !words[ENTRY_KEY] || !words[ENTRY_VALUE];
  return (hcen_guile_words){scratch, is_dead ? 1 : 2, is_dead};
}

bool hcen_guile_is_unused(const hcen_guile_block *block) {
  const scm_t_bits *words = block->words;
  if (words[1] || words[0] % GC_GRANULE_BYTES || block->kind != GC_I_NORMAL ||
      block->bytes >= GC_TINY_FREELISTS * GC_GRANULE_BYTES)
    return false;
  for (size_t i = 2; i < block->bytes / sizeof *words; i++)
    if (words[i]) return false;
  return true;
}

/* The collector's blocks, and what each points at. It is conservative, so any
 * word of a block that it scans may be a pointer. These need its lock. */
#ifndef HCEN_GUILE_BLOCKS_H
#define HCEN_GUILE_BLOCKS_H

#include <gc/gc.h>
#include <gc/gc_inline.h>
#include <gc/gc_mark.h>
#include <libguile.h>
#include <stdbool.h>

typedef struct hcen_guile_block {
  const scm_t_bits *words;
  size_t bytes;
  int kind;
} hcen_guile_block;

static inline bool hcen_guile_may_be_block(scm_t_bits word) {
  return word % (2 * sizeof word) == 0 &&
         word >= (scm_t_bits)GC_least_plausible_heap_addr &&
         word < (scm_t_bits)GC_greatest_plausible_heap_addr;
}

static inline bool hcen_guile_is_block(scm_t_bits word) {
  return hcen_guile_may_be_block(word) && GC_base((void *)word) == (void *)word;
}

static inline hcen_guile_block hcen_guile_block_at(const void *start) {
  hcen_guile_block block = {.words = start};
  block.kind = GC_get_kind_and_size(start, &block.bytes);
  return block;
}

/* Whether it looks as a block does on one of a thread's free lists, which the
 * collector marks: zero but for its link. No Scheme object does. */
bool hcen_guile_is_unused(const hcen_guile_block *block);

/* Of an entry in a weak table. */
enum { HCEN_GUILE_ENTRY_BYTES = 6 * sizeof(scm_t_bits) };

/* Words that may be pointers. */
typedef struct hcen_guile_words {
  const scm_t_bits *start;
  size_t count;
  /* Of a weak table: the one word is the next entry, and the stale half lies
   * after it. */
  bool is_dead_entry;
} hcen_guile_words;

/* What a block keeps alive. `scratch` may be used for it. */
hcen_guile_words hcen_guile_strong_words(const hcen_guile_block *block,
                                         scm_t_bits scratch[2]);

#endif

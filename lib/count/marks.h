/* The set of objects that a trace has seen: one bit for each granule of the
 * address ranges that hold any. */
#ifndef HCEN_COUNT_MARKS_H
#define HCEN_COUNT_MARKS_H

#include "lib/count/map.h"

enum {
  HCEN_DEFAULT_GRANULE = 8,
  HCEN_MARKS_PAGE_SHIFT = 14, /* A page has 2^14 bits. */
  HCEN_MARKS_RECENT_PAGES = 2048
};

typedef struct hcen_marks_page {
  uintptr_t number;
  uint64_t *bits;
} hcen_marks_page;

typedef struct hcen_marks {
  unsigned granule_shift;
  hcen_map pages;
  hcen_marks_page recent[HCEN_MARKS_RECENT_PAGES];
} hcen_marks;

void hcen_marks_init(hcen_marks *marks, hcen_budget *budget, size_t granule);
void hcen_marks_free(hcen_marks *marks);

/* Unmarks every object, and keeps the room. */
void hcen_marks_clear(hcen_marks *marks);

/* Puts an object's page at hand, if it is there or can be added. */
void hcen_marks_load_page(hcen_marks *marks, const void *object, bool add);

typedef enum hcen_mark_result {
  HCEN_MARK_SEEN,
  HCEN_MARK_NEW,
  HCEN_MARK_NO_ROOM
} hcen_mark_result;

/* The word that holds an object's `*bit`, or NULL if its page is not at hand.
 */
static HCEN_ALWAYS_INLINE uint64_t *hcen_marks_recent_word(
    const hcen_marks *marks, const void *object, uint64_t *bit) {
  uintptr_t granule = (uintptr_t)object >> marks->granule_shift;
  uintptr_t number = granule >> HCEN_MARKS_PAGE_SHIFT;
  const hcen_marks_page *page =
      &marks->recent[number % HCEN_MARKS_RECENT_PAGES];
  if (HCEN_UNLIKELY(page->number != number)) return NULL;
  *bit = UINT64_C(1) << granule % 64;
  return &page->bits[granule % (1U << HCEN_MARKS_PAGE_SHIFT) / 64];
}

static HCEN_ALWAYS_INLINE hcen_mark_result hcen_marks_set(hcen_marks *marks,
                                                          const void *object) {
  uint64_t bit = 0;
  uint64_t *word = hcen_marks_recent_word(marks, object, &bit);
  if (HCEN_UNLIKELY(!word)) {
    hcen_marks_load_page(marks, object, true);
    word = hcen_marks_recent_word(marks, object, &bit);
    if (!word) return HCEN_MARK_NO_ROOM;
  }
  if (*word & bit) return HCEN_MARK_SEEN;
  *word |= bit;
  return HCEN_MARK_NEW;
}

bool hcen_marks_test(hcen_marks *marks, const void *object);

#endif

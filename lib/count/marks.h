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

/* The bits of a page, added if need be; NULL if there is no room. */
uint64_t *hcen_marks_load_page(hcen_marks *marks, uintptr_t number);

typedef enum hcen_mark_result {
  HCEN_MARK_SEEN,
  HCEN_MARK_NEW,
  HCEN_MARK_NO_ROOM
} hcen_mark_result;

static HCEN_ALWAYS_INLINE hcen_mark_result hcen_marks_set(hcen_marks *marks,
                                                          const void *object) {
  uintptr_t granule = (uintptr_t)object >> marks->granule_shift;
  uintptr_t number = granule >> HCEN_MARKS_PAGE_SHIFT;
  const hcen_marks_page *page =
      &marks->recent[number % HCEN_MARKS_RECENT_PAGES];
  uint64_t *bits = page->bits;
  if (HCEN_UNLIKELY(page->number != number)) {
    bits = hcen_marks_load_page(marks, number);
    if (!bits) return HCEN_MARK_NO_ROOM;
  }
  uint64_t *word = &bits[granule % (1U << HCEN_MARKS_PAGE_SHIFT) / 64];
  uint64_t bit = UINT64_C(1) << granule % 64;
  if (*word & bit) return HCEN_MARK_SEEN;
  *word |= bit;
  return HCEN_MARK_NEW;
}

#endif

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
  uintptr_t key; /* Twice its number, plus one if it is set apart. */
  uint64_t *bits;
} hcen_marks_page;

/* It points into itself, so it must not be copied. */
typedef struct hcen_marks {
  unsigned granule_shift;
  hcen_marks_page *recent; /* By number. It grows with the pages. */
  uintptr_t recent_mask;
  hcen_map pages;
  uint64_t *spare; /* The rest of the last slab of pages. */
  size_t spare_pages;
  hcen_marks_page first_recent[HCEN_MARKS_RECENT_PAGES];
} hcen_marks;

void hcen_marks_init(hcen_marks *marks, hcen_budget *budget, size_t granule);
void hcen_marks_free(hcen_marks *marks);

/* Unmarks every object, and keeps the room. */
void hcen_marks_clear(hcen_marks *marks);

/* Keeps the pages of a range from hcen_marks_quick_word. False without room. */
bool hcen_marks_set_apart(hcen_marks *marks, const void *start,
                          const void *end);

typedef enum hcen_mark_result {
  HCEN_MARK_SEEN,
  HCEN_MARK_NEW,
  HCEN_MARK_NO_ROOM
} hcen_mark_result;

static HCEN_ALWAYS_INLINE uintptr_t
hcen_marks_page_number(const hcen_marks *marks, const void *object) {
  return (uintptr_t)object >> marks->granule_shift >> HCEN_MARKS_PAGE_SHIFT;
}

static HCEN_ALWAYS_INLINE hcen_marks_page *hcen_marks_recent_page(
    const hcen_marks *marks, uintptr_t number) {
  return &marks->recent[number & marks->recent_mask];
}

static HCEN_ALWAYS_INLINE uint64_t *hcen_marks_word(const hcen_marks *marks,
                                                    const hcen_marks_page *page,
                                                    const void *object,
                                                    uint64_t *bit) {
  uintptr_t granule = (uintptr_t)object >> marks->granule_shift;
  *bit = UINT64_C(1) << granule % 64;
  return &page->bits[granule % (1U << HCEN_MARKS_PAGE_SHIFT) / 64];
}

/* Finds the `*word` that holds an object's `*bit`, unless its page is not at
 * hand or is set apart. */
static HCEN_ALWAYS_INLINE bool hcen_marks_quick_word(const hcen_marks *marks,
                                                     const void *object,
                                                     uint64_t **word,
                                                     uint64_t *bit) {
  uintptr_t number = hcen_marks_page_number(marks, object);
  const hcen_marks_page *page = hcen_marks_recent_page(marks, number);
  if (HCEN_UNLIKELY(page->key != 2 * number)) return false;
  *word = hcen_marks_word(marks, page, object, bit);
  return true;
}

/* The same for any page that is there or, with `add`, can be added. */
uint64_t *hcen_marks_find_word(hcen_marks *marks, const void *object, bool add,
                               uint64_t *bit);

static HCEN_ALWAYS_INLINE hcen_mark_result hcen_marks_set(hcen_marks *marks,
                                                          const void *object) {
  uint64_t *word = NULL, bit = 0;
  if (!hcen_marks_quick_word(marks, object, &word, &bit)) {
    uint64_t found_bit = 0; /* So that `bit` can stay in a register. */
    word = hcen_marks_find_word(marks, object, true, &found_bit);
    if (!word) return HCEN_MARK_NO_ROOM;
    bit = found_bit;
  }
  if (*word & bit) return HCEN_MARK_SEEN;
  *word |= bit;
  return HCEN_MARK_NEW;
}

/* Of the object that was last given to hcen_marks_set. */
static inline bool hcen_marks_is_apart(const hcen_marks *marks,
                                       const void *object) {
  uintptr_t number = hcen_marks_page_number(marks, object);
  return hcen_marks_recent_page(marks, number)->key % 2;
}

bool hcen_marks_test(hcen_marks *marks, const void *object);

#endif

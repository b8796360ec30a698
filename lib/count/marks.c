#include "lib/count/marks.h"

#include <string.h>

enum { MARKS_PAGE_WORDS = (1 << HCEN_MARKS_PAGE_SHIFT) / 64 };

void hcen_marks_init(hcen_marks *marks, hcen_budget *budget, size_t granule) {
  marks->granule_shift = 0;
  for (; granule > 1; granule /= 2) marks->granule_shift++;
  marks->pages = hcen_map_make(budget, 1, 1);
  for (size_t i = 0; i < HCEN_MARKS_RECENT_PAGES; i++) {
    marks->recent[i] = (hcen_marks_page){.number = UINTPTR_MAX};
  }
}

static uint64_t *marks_bits(const uint64_t *entry) {
  return entry ? (uint64_t *)(uintptr_t)entry[1] : NULL;
}

void hcen_marks_free(hcen_marks *marks) {
  for (size_t i = 0; i < marks->pages.count; i++) {
    hcen_budget_give(marks->pages.budget,
                     marks_bits(hcen_map_entry(&marks->pages, i)),
                     MARKS_PAGE_WORDS, sizeof(uint64_t));
  }
  hcen_map_free(&marks->pages);
}

void hcen_marks_clear(hcen_marks *marks) {
  for (size_t i = 0; i < marks->pages.count; i++) {
    uint64_t *bits = marks_bits(hcen_map_entry(&marks->pages, i));
    if (bits) memset(bits, 0, MARKS_PAGE_WORDS * sizeof *bits);
  }
}

void hcen_marks_load_page(hcen_marks *marks, const void *object, bool add) {
  uint64_t number =
      (uintptr_t)object >> marks->granule_shift >> HCEN_MARKS_PAGE_SHIFT;
  uint64_t *entry = hcen_map_find(&marks->pages, &number, 1);
  if (add && !entry) entry = hcen_map_intern(&marks->pages, &number);
  if (add && entry && !marks_bits(entry)) {
    entry[1] = (uintptr_t)hcen_budget_take(marks->pages.budget,
                                           MARKS_PAGE_WORDS, sizeof(uint64_t));
  }
  if (marks_bits(entry)) {
    marks->recent[number % HCEN_MARKS_RECENT_PAGES] =
        (hcen_marks_page){(uintptr_t)number, marks_bits(entry)};
  }
}

bool hcen_marks_test(hcen_marks *marks, const void *object) {
  hcen_marks_load_page(marks, object, false);
  uint64_t bit = 0;
  const uint64_t *word = hcen_marks_recent_word(marks, object, &bit);
  return word && (*word & bit);
}

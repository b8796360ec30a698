#include "lib/count/marks.h"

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

uint64_t *hcen_marks_load_page(hcen_marks *marks, uintptr_t number) {
  uint64_t key = number;
  uint64_t *entry = hcen_map_intern(&marks->pages, &key);
  if (entry && !marks_bits(entry)) {
    entry[1] = (uintptr_t)hcen_budget_take(marks->pages.budget,
                                           MARKS_PAGE_WORDS, sizeof(uint64_t));
  }
  uint64_t *bits = marks_bits(entry);
  if (bits) {
    marks->recent[number % HCEN_MARKS_RECENT_PAGES] =
        (hcen_marks_page){number, bits};
  }
  return bits;
}

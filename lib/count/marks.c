#include "lib/count/marks.h"

#include <string.h>

enum { MARKS_PAGE_WORDS = (1 << HCEN_MARKS_PAGE_SHIFT) / 64 };

/* The words of an entry in `pages`. */
enum {
  MARKS_NUMBER,
  MARKS_BITS,
  MARKS_IS_APART,
  MARKS_SLAB_PAGES, /* If its bits begin a slab, how many pages that has. */
  MARKS_WORDS
};

/* A slab is an eighth of the pages so far, up to this many. */
enum { MOST_SLAB_PAGES = 64 };

static void use_recent_pages(hcen_marks *marks, hcen_marks_page *recent,
                             size_t count) {
  for (size_t i = 0; i < count; i++) {
    recent[i] = (hcen_marks_page){.key = UINTPTR_MAX};
  }
  marks->recent = recent;
  marks->recent_mask = count - 1;
}

static void free_recent_pages(hcen_marks *marks) {
  if (marks->recent == marks->first_recent) return;
  hcen_budget_give(marks->pages.budget, marks->recent, marks->recent_mask + 1,
                   sizeof *marks->recent);
}

/* Without room the pages are still found, only more slowly. */
static void grow_recent_pages(hcen_marks *marks) {
  size_t count = 2 * (marks->recent_mask + 1);
  hcen_marks_page *recent =
      hcen_budget_take(marks->pages.budget, count, sizeof *recent);
  if (!recent) return;
  free_recent_pages(marks);
  use_recent_pages(marks, recent, count);
}

void hcen_marks_init(hcen_marks *marks, hcen_budget *budget, size_t granule) {
  marks->granule_shift = 0;
  for (; granule > 1; granule /= 2) marks->granule_shift++;
  marks->pages = hcen_map_make(budget, 1, MARKS_WORDS - 1);
  marks->spare_pages = 0;
  use_recent_pages(marks, marks->first_recent, HCEN_MARKS_RECENT_PAGES);
}

static uint64_t *marks_bits(const uint64_t *entry) {
  return entry ? (uint64_t *)(uintptr_t)entry[MARKS_BITS] : NULL;
}

void hcen_marks_free(hcen_marks *marks) {
  for (size_t i = 0; i < marks->pages.count; i++) {
    const uint64_t *entry = hcen_map_entry(&marks->pages, i);
    if (!entry[MARKS_SLAB_PAGES]) continue;
    hcen_budget_give(marks->pages.budget, marks_bits(entry),
                     (size_t)entry[MARKS_SLAB_PAGES] * MARKS_PAGE_WORDS,
                     sizeof(uint64_t));
  }
  free_recent_pages(marks);
  hcen_map_free(&marks->pages);
}

void hcen_marks_clear(hcen_marks *marks) {
  for (size_t i = 0; i < marks->pages.count; i++) {
    uint64_t *bits = marks_bits(hcen_map_entry(&marks->pages, i));
    if (bits) memset(bits, 0, MARKS_PAGE_WORDS * sizeof *bits);
  }
}

bool hcen_marks_set_apart(hcen_marks *marks, const void *start,
                          const void *end) {
  if ((uintptr_t)end <= (uintptr_t)start) return true;
  uintptr_t last = hcen_marks_page_number(marks, (const char *)end - 1);
  for (uint64_t number = hcen_marks_page_number(marks, start); number <= last;
       number++) {
    uint64_t *entry = hcen_map_intern(&marks->pages, &number);
    if (!entry) return false;
    entry[MARKS_IS_APART] = true;
    hcen_marks_recent_page(marks, (uintptr_t)number)->key = UINTPTR_MAX;
  }
  return true;
}

static void give_page_bits(hcen_marks *marks, uint64_t *entry) {
  if (marks->spare_pages == 0) {
    size_t pages = marks->pages.count / 8 + 1;
    if (pages > MOST_SLAB_PAGES) pages = MOST_SLAB_PAGES;
    marks->spare = hcen_budget_take(marks->pages.budget,
                                    pages * MARKS_PAGE_WORDS, sizeof(uint64_t));
    if (!marks->spare) return;
    entry[MARKS_SLAB_PAGES] = marks->spare_pages = pages;
  }
  entry[MARKS_BITS] = (uintptr_t)marks->spare;
  marks->spare += MARKS_PAGE_WORDS;
  marks->spare_pages--;
}

static bool load_marks_page(hcen_marks *marks, uint64_t number, bool add) {
  uint64_t *entry = hcen_map_find(&marks->pages, &number, 1);
  if (add && !entry) entry = hcen_map_intern(&marks->pages, &number);
  if (add && entry && !marks_bits(entry)) {
    give_page_bits(marks, entry);
    if (marks->pages.count > marks->recent_mask / 2) grow_recent_pages(marks);
  }
  if (!marks_bits(entry)) return false;
  *hcen_marks_recent_page(marks, (uintptr_t)number) = (hcen_marks_page){
      (uintptr_t)(2 * number + entry[MARKS_IS_APART]), marks_bits(entry)};
  return true;
}

uint64_t *hcen_marks_find_word(hcen_marks *marks, const void *object, bool add,
                               uint64_t *bit) {
  uintptr_t number = hcen_marks_page_number(marks, object);
  if (hcen_marks_recent_page(marks, number)->key / 2 != number &&
      !load_marks_page(marks, number, add)) {
    return NULL;
  }
  return hcen_marks_word(marks, hcen_marks_recent_page(marks, number), object,
                         bit);
}

bool hcen_marks_test(hcen_marks *marks, const void *object) {
  uint64_t bit = 0;
  const uint64_t *word = hcen_marks_find_word(marks, object, false, &bit);
  return word && (*word & bit);
}

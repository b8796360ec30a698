#include "lib/query/moved_addresses.h"

#include <stdlib.h>

#include "lib/profile/naming.h"

/* The identities of one run that have only an address, in its order. */
typedef struct address_list {
  const hcen_identity **items;
  size_t count;
  unsigned char at_offset[HCEN_SMALLEST_PAGE]; /* None, one, or 2 for more. */
} address_list;

static size_t page_offset(const hcen_identity *identity) {
  return (size_t)(identity->value % HCEN_SMALLEST_PAGE);
}

static int compare_addresses(const void *left, const void *right) {
  uint64_t a = (*(const hcen_identity *const *)left)->value;
  uint64_t b = (*(const hcen_identity *const *)right)->value;
  return (a > b) - (a < b);
}

static bool list_addresses(const hcen_catalog *catalog, address_list *list) {
  size_t count = hcen_catalog_identity_count(catalog);
  list->items = calloc(count + 1, sizeof *list->items);
  if (!list->items) return false;
  for (size_t i = 0; i < count; i++) {
    const hcen_identity *identity = hcen_catalog_identity_at(catalog, i);
    if (!hcen_is_bare_address(identity)) continue;
    list->items[list->count++] = identity;
    unsigned char *seen = &list->at_offset[page_offset(identity)];
    *seen = *seen ? 2 : 1;
  }
  qsort(list->items, list->count, sizeof *list->items, compare_addresses);
  return true;
}

static bool is_alone_in_both(const address_list *before,
                             const address_list *after,
                             const hcen_identity *identity) {
  size_t offset = page_offset(identity);
  return before->at_offset[offset] == 1 && after->at_offset[offset] == 1;
}

static bool is_most(size_t matches, const address_list *before,
                    const address_list *after) {
  size_t fewer = before->count < after->count ? before->count : after->count;
  return 3 * matches >= 2 * fewer;
}

static void match(const address_list *before, const address_list *after,
                  hcen_moved_addresses *moves) {
  size_t same_address = 0;
  size_t same_offset = 0;
  for (size_t i = 0; i < after->count; i++) {
    same_offset += is_alone_in_both(before, after, after->items[i]);
    same_address += bsearch(&after->items[i], before->items, before->count,
                            sizeof *before->items, compare_addresses) != NULL;
  }
  bool pages_moved =
      same_offset > same_address && is_most(same_offset, before, after);
  moves->unrelated = !pages_moved && !is_most(same_address, before, after);
  for (size_t i = 0; pages_moved && i < after->count; i++) {
    const hcen_identity *identity = after->items[i];
    if (is_alone_in_both(before, after, identity)) {
      moves->by_offset[page_offset(identity)] = identity;
    }
  }
}

hcen_moved_addresses *hcen_find_moved_addresses(const hcen_catalog *before,
                                                const hcen_catalog *after) {
  address_list earlier = {0};
  address_list later = {0};
  hcen_moved_addresses *moves = NULL;
  if (list_addresses(before, &earlier) && list_addresses(after, &later)) {
    moves = calloc(1, sizeof *moves);
  }
  if (moves) match(&earlier, &later, moves);
  free(earlier.items);
  free(later.items);
  return moves;
}

const hcen_identity *hcen_follow_address(const hcen_moved_addresses *moves,
                                         const hcen_identity *identity) {
  const hcen_identity *later = moves->by_offset[page_offset(identity)];
  return later && hcen_is_bare_address(identity) ? later : identity;
}

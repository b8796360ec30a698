#include "examples/scheme/runtime/graph.h"

#include <stdlib.h>
#include <string.h>

#include "examples/scheme/runtime/objects.h"

/* Most comparisons end sooner than this, and never pay for a map. */
enum { STEPS_BEFORE_SUSPECTING_CYCLES = 1000000 };

static bool same_contents(value a, value b) {
  return memcmp(slots(a), slots(b), length_of(a) * element_bytes(type_of(a))) ==
         0;
}

bool is_eqv(value a, value b) {
  return a == b ||
         (is(a, TYPE_FLONUM) && is(b, TYPE_FLONUM) && same_contents(a, b));
}

/* Two objects of one length, compared up to `next`. */
typedef struct comparison {
  value a, b;
  size_t next;
} comparison;

static ARRAY(comparison) comparisons;

/* Union-find: the object that stands for all those taken to equal `v`. */
static value representative(address_map *classes, value v) {
  for (value parent; (parent = *address_map_at(classes, v)); v = parent) {
    value grandparent = *address_map_at(classes, parent);
    if (grandparent) *address_map_at(classes, v) = grandparent;
  }
  return v;
}

/* Takes them to be equal from now on; returns whether they already were. */
static bool unite(address_map *classes, value a, value b) {
  a = representative(classes, a);
  b = representative(classes, b);
  if (a != b) *address_map_at(classes, a) = b;
  return a == b;
}

/* Compares what it can at once, and queues the elements. */
static bool may_be_equal(value a, value b, address_map *classes) {
  if (is_eqv(a, b)) return true;
  if (!is_object(a) || !is(b, type_of(a)) || length_of(a) != length_of(b)) {
    return false;
  }
  if (is(a, TYPE_STRING) || is(a, TYPE_BYTEVECTOR)) return same_contents(a, b);
  if (!is_pair(a) && !is(a, TYPE_VECTOR)) return false;
  if (length_of(a) > 0 && !(classes && unite(classes, a, b))) {
    APPEND(comparisons, ((comparison){a, b, 0}));
  }
  return true;
}

bool is_equal(value a, value b) {
  address_map classes = {0};
  comparisons.count = 0;
  bool equal = may_be_equal(a, b, NULL);
  for (size_t steps = 0; equal && comparisons.count > 0; steps++) {
    comparison *last = &comparisons.items[comparisons.count - 1];
    a = slots(last->a)[last->next];
    b = slots(last->b)[last->next];
    if (++last->next == length_of(last->a)) comparisons.count--;
    equal = may_be_equal(
        a, b, steps > STEPS_BEFORE_SUSPECTING_CYCLES ? &classes : NULL);
  }
  address_map_free(&classes);
  return equal;
}

bool is_container(value v) {
  return is_pair(v) || is(v, TYPE_VECTOR) || is(v, TYPE_VALUES) || is_record(v);
}

typedef struct search {
  value container;
  size_t next;
} search;

static ARRAY(search) searches;

/* Returns whether `v` is a repeat. */
static bool reach(value v, bool all_sharing, address_map *marks) {
  if (!is_container(v)) return false;
  uintptr_t *mark = address_map_at(marks, v);
  if (*mark == NOT_SEEN) {
    *mark = BEING_SEARCHED;
    APPEND(searches, ((search){v, 0}));
  } else if (*mark == BEING_SEARCHED || all_sharing) {
    *mark = REPEATED;
  }
  return *mark == REPEATED;
}

bool find_repeats(value root, bool all_sharing, address_map *marks) {
  bool found = reach(root, all_sharing, marks);
  while (searches.count > 0) {
    search *last = &searches.items[searches.count - 1];
    if (last->next < length_of(last->container)) {
      found |= reach(slots(last->container)[last->next++], all_sharing, marks);
    } else {
      uintptr_t *mark = address_map_at(marks, last->container);
      if (*mark == BEING_SEARCHED) *mark = SEEN_ONCE;
      searches.count--;
    }
  }
  return found;
}

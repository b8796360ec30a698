#include "adapters/python/native/heap/census.h"

#include <stdlib.h>

#include "adapters/python/native/base/tracked.h"
#include "adapters/python/native/heap/modules.h"
#include "adapters/python/native/heap/restless.h"

typedef struct leftovers {
  walk *census;
  holder_list list;
} leftovers;

static void note_if_unreached(PyObject *object, void *context) {
  leftovers *left = context;
  if (hcen_has_visited(left->census->heap, object)) return;
  add_holder(left->census, &left->list, (holder){.object = object});
}

static void drop_reached(leftovers *left) {
  size_t kept = 0;
  for (size_t i = 0; i < left->list.count; i++) {
    holder each = left->list.items[i];
    if (hcen_has_visited(left->census->heap, each.object)) continue;
    left->list.items[kept++] = each;
  }
  left->list.count = kept;
}

static int count_reference(PyObject *object, void *context) {
  table *references = context;
  table_entry *entry = table_probe(references, (uintptr_t)object);
  if (entry->key) entry->value++;
  return 0;
}

/* An object that no root leads to is garbage, unless it has more references
 * than its fellows account for. The cycle collector reasons in the same way. */
static void walk_from_outside(leftovers *left) {
  walk *census = left->census;
  const holder_list *list = &left->list;
  table references = {0};
  for (size_t i = 0; i < list->count; i++) {
    if (!table_put(&references, (uintptr_t)list->items[i].object, 0)) {
      census->is_incomplete = true;
    }
  }
  for (size_t i = 0; i < list->count && references.count; i++) {
    PyObject *object = list->items[i].object;
    Py_TYPE(object)->tp_traverse(object, count_reference, &references);
  }
  uint64_t root = root_called(&census->names, "[interpreter or C code]");
  for (size_t i = 0; i < list->count; i++) {
    PyObject *object = list->items[i].object;
    if ((uint64_t)Py_REFCNT(object) >
        table_get(&references, (uintptr_t)object)) {
      reach_root(census, root, object);
    }
  }
  table_clear(&references);
  walk_on(census);
}

static void walk_garbage(leftovers *left) {
  walk *census = left->census;
  uint64_t root = root_called(&census->names, "[cycles, with gc disabled]");
  for (size_t i = 0; i < left->list.count; i++) {
    reach_root(census, root, left->list.items[i].object);
  }
  walk_on(census);
}

census_totals take_census(const hcen_frames *frames, program *known,
                          hcen_survivors *survivors, seniority *ages) {
  /* A __sizeof__ could otherwise start a collection. */
  bool collects = PyGC_Disable();
  walk census;
  walk_open(&census, frames, known, survivors);
  variables seen = {.before = &ages->variables,
                    .now.allocator = ages->since.allocator};
  census.variables = &seen;
  module_roots modules = find_modules(&census);
  walk_modules(&census, &modules, USER_MODULES);

  leftovers left = {.census = &census};
  each_tracked_object(note_if_unreached, &left);
  uint64_t before_locals = census.bytes;
  walk_user_activations(&census, &left.list, ages);
  uint64_t local_bytes = census.bytes - before_locals;

  walk_modules(&census, &modules, LIBRARY_MODULES);
  walk_threads(&census);
  walk_modules(&census, &modules, SCHEDULERS);
  drop_reached(&left);
  walk_from_outside(&left);
  if (!collects) walk_garbage(&left);
  free(left.list.items);
  free(seen.put_off);
  if (census.trace) {
    table_clear(&ages->variables);
    ages->variables = seen.now;
  }

  census_totals totals = {census.bytes, census.malloc_bytes, local_bytes};
  walk_close(&census);
  if (collects) PyGC_Enable();
  return totals;
}

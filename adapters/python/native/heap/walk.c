#include "adapters/python/native/heap/walk.h"

#include <stdlib.h>

#include "adapters/python/native/heap/references.h"

enum { LONGEST_CHAIN = 10, LARGEST_SMALL_BLOCK = 512, PREFETCH_DISTANCE = 6 };

void walk_open(walk *census, const hcen_frames *frames, program *known,
               hcen_survivors *survivors) {
  *census = (walk){.heap = frames->heap};
  namer_open(&census->names, hcen_monitor_recorder(frames->monitor), known);
  if (!frames->holders) return;
  hcen_trace_config config = {.size = sizeof config,
                              .chain_limit = LONGEST_CHAIN,
                              .breadth_first = true,
                              .edges_only = true,
                              .shared = true,
                              .survivors = survivors};
  census->trace = hcen_trace_begin(frames->holders, &config);
}

void walk_close(walk *census) {
  if (census->is_incomplete) {
    hcen_set_flags(census->heap, HCEN_FRAME_INCOMPLETE);
  }
  hcen_trace_end(census->trace);
  for (size_t i = 0; i < census->classes.capacity; i++) {
    free((void *)(uintptr_t)census->classes.entries[i].value);
  }
  table_clear(&census->classes);
  table_clear(&census->namespaces);
  namer_close(&census->names);
  free(census->next.items);
}

bool add_holder(walk *census, holder_list *list, holder item) {
  if (list->count == list->capacity) {
    size_t capacity = list->capacity ? list->capacity * 2 : 256;
    holder *items = realloc(list->items, capacity * sizeof item);
    census->is_incomplete |= !items;
    if (!items) return false;
    *list = (holder_list){items, list->count, capacity};
  }
  list->items[list->count++] = item;
  return true;
}

static const class_facts *learn_facts(walk *census, PyObject *object) {
  PyTypeObject *type = Py_TYPE(object);
  class_facts *facts = malloc(sizeof *facts);
  if (!facts ||
      !table_put(&census->classes, (uintptr_t)type, (uintptr_t)facts)) {
    free(facts);
    census->is_incomplete = true;
    return NULL;
  }
  *facts = study_class(&census->names, type, object);
  return facts;
}

const class_facts *facts_of(walk *census, PyObject *object) {
  uint64_t known = table_get(&census->classes, (uintptr_t)Py_TYPE(object));
  return known ? (const class_facts *)(uintptr_t)known
               : learn_facts(census, object);
}

/* ---- Counting ---- */

/* The trace must not take an object's address for that of a sampled block, as
 * the object may have come off a free list. */
static const void *trace_address(const PyObject *object) {
  return &object->ob_type;
}

static void count(walk *census, hcen_node node, uint64_t identity,
                  uint64_t bytes, uint64_t objects) {
  census->bytes += bytes;
  if (bytes > LARGEST_SMALL_BLOCK) census->malloc_bytes += bytes;
  if (objects) {
    hcen_add(census->heap, identity, bytes);
  } else {
    hcen_add_row(census->heap, &identity, (uint64_t[]){bytes, 0});
  }
  if (node)
    hcen_trace_count_node(census->trace, node, identity, bytes, objects);
}

/* Any field that points to a sampled block is taken for its buffer. */
static void claim_buffer(walk *census, hcen_node node, PyObject *object) {
  const PyTypeObject *base = base_in_c(Py_TYPE(object));
  void *const *end = (void *const *)((char *)object + base->tp_basicsize);
  for (void *const *field = (void *const *)(object + 1); field < end; field++) {
    if (*field) hcen_trace_block(census->trace, node, *field);
  }
}

static void count_object(walk *census, hcen_node node, const class_facts *facts,
                         PyObject *object) {
  uint64_t identity = facts->identity, bytes = size_of_object(facts, object);
  if (facts->shape == SHAPE_FUNCTION || facts->shape == SHAPE_GENERATOR) {
    identity = identity_of_running_code(census, identity, object);
  }
  attribute_store store = {0};
  if (facts->has_attributes) store = attributes_of(object);
  count(census, node, identity, bytes + store.bytes, 1);
  if (!node) return;
  if (store.block) hcen_trace_block(census->trace, node, store.block);
  if (facts->has_buffer) claim_buffer(census, node, object);
  if (facts->is_recycled) return;
  hcen_trace_block(census->trace, node, (char *)object - facts->header_bytes);
}

static void admit(walk *census, holder found) {
  const class_facts *facts = facts_of(census, found.object);
  if (!facts) return;
  count_object(census, found.node, facts, found.object);
  if (!facts->is_leaf) add_holder(census, &census->next, found);
}

/* ---- Reaching ---- */

/* A class in C is part of the executable. */
static bool is_in_heap(PyObject *object) {
  return object && (!PyType_Check(object) ||
                    ((PyTypeObject *)object)->tp_flags & Py_TPFLAGS_HEAPTYPE);
}

static hcen_node node_for(walk *census, const holder *from, uint64_t edge,
                          const PyObject *object) {
  if (!from->node) return 0;
  return hcen_trace_reach(census->trace, from->node, edge,
                          trace_address(object));
}

/* What could never be freed has no holders worth telling. */
static bool can_be_shared(const walk *census, PyObject *object) {
  enum { LEAST_STATIC_COUNT = 1 << 28 };
  return Py_REFCNT(object) < LEAST_STATIC_COUNT && object != Py_None &&
         !PyBool_Check(object) && !is_namespace(census, object);
}

void reach(walk *census, const holder *from, uint64_t edge, PyObject *object) {
  if (!is_in_heap(object)) return;
  if (hcen_first_visit(census->heap, object)) {
    hcen_node node = node_for(census, from, from->is_quiet ? 0 : edge, object);
    admit(census, (holder){object, node, from->is_quiet});
  } else if (names_edges(from) && can_be_shared(census, object)) {
    node_for(census, from, edge, object);
  }
}

void reach_quietly(walk *census, const holder *from, PyObject *object) {
  reach(census, &(holder){from->object, from->node, true}, 0, object);
}

bool absorb(walk *census, const holder *from, uint64_t identity,
            PyObject *part) {
  if (!part ||
      !(hcen_first_visit(census->heap, part) ||
        (is_namespace(census, part) && is_namespace(census, from->object)))) {
    return false;
  }
  const class_facts *facts = facts_of(census, part);
  if (!facts) return false;
  count(census, node_for(census, from, 0, part), identity,
        size_of_object(facts, part), 0);
  return true;
}

/* ---- Roots ---- */

void reserve_namespace(walk *census, PyObject *object) {
  if (table_put(&census->namespaces, (uintptr_t)object, 1)) {
    hcen_first_visit(census->heap, object);
  }
}

void reach_namespace(walk *census, uint64_t root, PyObject *object) {
  hcen_node node =
      hcen_trace_reach(census->trace, 0, root, trace_address(object));
  admit(census, (holder){object, node, false});
}

void reach_root(walk *census, uint64_t root, PyObject *object) {
  if (is_in_heap(object) && hcen_first_visit(census->heap, object)) {
    reach_namespace(census, root, object);
  }
}

holder bare_root(walk *census, uint64_t root) {
  return (holder){.node = hcen_trace_reach(census->trace, 0, root, NULL)};
}

void walk_on(walk *census) {
  holder_list level = {0};
  while (census->next.count > 0) {
    holder_list spare = {level.items, 0, level.capacity};
    level = census->next;
    census->next = spare;
    for (size_t i = 0; i < level.count; i++) {
      if (i + PREFETCH_DISTANCE < level.count) {
        __builtin_prefetch(level.items[i + PREFETCH_DISTANCE].object);
      }
      follow_references(census, &level.items[i]);
    }
  }
  free(level.items);
  hcen_trace_run(census->trace);
}

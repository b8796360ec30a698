/* A breadth-first walk of Python's objects, which counts each one once. */
#ifndef HCEN_PYTHON_WALK_H
#define HCEN_PYTHON_WALK_H

#include "adapters/python/native/heap/classes.h"
#include "heapcensus/monitor.h"

/* An object whose references are still to be followed. */
typedef struct holder {
  PyObject *object;
  hcen_node node; /* Zero when there is no trace. */
  /* Code, constants and the like: nothing below it adds to a chain. */
  bool is_quiet;
} holder;

typedef struct holder_list {
  holder *items;
  size_t count, capacity;
} holder_list;

typedef struct walk {
  hcen_census *heap;
  hcen_trace *trace; /* Or NULL. */
  namer names;
  table classes; /* Of pointers to class_facts. */
  /* The modules, their globals and the classes that they define. Each is a
   * root, and so no path leads to it. */
  table namespaces;
  holder_list next;
  struct variables *variables;
  bool is_in_users_modules;
  uint64_t bytes;
  uint64_t malloc_bytes; /* In objects too large for Python's own allocator. */
  bool is_incomplete;
} walk;

void walk_open(walk *census, const hcen_frames *frames, program *known,
               hcen_survivors *survivors);
void walk_close(walk *census);

bool add_holder(walk *census, holder_list *list, holder item);

/* NULL if memory runs out. */
const class_facts *facts_of(walk *census, PyObject *object);

static inline bool is_namespace(const walk *census, const PyObject *object) {
  return table_get(&census->namespaces, (uintptr_t)object);
}

static inline bool names_edges(const holder *from) {
  return from->node && !from->is_quiet;
}

/* ---- Roots ---- */

void reserve_namespace(walk *census, PyObject *object);
void reach_namespace(walk *census, uint64_t root, PyObject *object);
void reach_root(walk *census, uint64_t root, PyObject *object);

/* A root that is no object, such as a frame. */
holder bare_root(walk *census, uint64_t root);

/* Follows all that the roots so far lead to, which gives them first claim. */
void walk_on(walk *census);

/* ---- References. A NULL object is passed over. ---- */

void reach(walk *census, const holder *from, uint64_t edge, PyObject *object);

/* For what is no part of any path. It stays with its holder, if it is new. */
void reach_quietly(walk *census, const holder *from, PyObject *object);

/* Counts an object that is a part of its holder, such as its __dict__, and
 * leaves its references to the caller. False if it was counted before. */
bool absorb(walk *census, const holder *from, uint64_t identity,
            PyObject *part);

#endif

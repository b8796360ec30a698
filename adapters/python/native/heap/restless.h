/* A loop's variable has in hand, for a moment, what a container keeps. Its path
 * is the shorter, so it would own that in some censuses and not in others. A
 * variable that has been seen to change therefore claims after the steady ones.
 */
#ifndef HCEN_PYTHON_RESTLESS_H
#define HCEN_PYTHON_RESTLESS_H

#include "adapters/python/native/heap/walk.h"

typedef struct variables {
  const table *before; /* What the last trace saw, by variable. */
  table now;
  struct put_off_variable {
    uint64_t root, edge;
    PyObject *value;
  } * put_off;
  size_t count, capacity;
} variables;

/* As `reach`, unless the variable is restless. `scope` tells its module or its
 * frame from others, and `root` is that of `from`. */
void reach_variable(walk *census, const holder *from, const void *scope,
                    uint64_t root, uint64_t edge, PyObject *value);

/* Follows the steady variables so far, and then the restless. */
void walk_variables(walk *census);

#endif

/* Tells code and constants from what can hold a program's data. Only the latter
 * get a path of their own, or each function of each library would have one. */
#ifndef HCEN_PYTHON_INERT_H
#define HCEN_PYTHON_INERT_H

#include "adapters/python/native/heap/walk.h"

bool is_inert(walk *census, PyObject *object);

/* Whether a name in a module or class is the interpreter's, as __doc__ is. */
bool is_bookkeeping(PyObject *name);

#endif

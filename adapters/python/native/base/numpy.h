/* The start of a NumPy array, which NumPy 1 and 2 both fix in their ABI. */
#ifndef HCEN_PYTHON_NUMPY_H
#define HCEN_PYTHON_NUMPY_H

#include "adapters/python/native/base/layout.h"

#define NUMPY_ARRAY "numpy.ndarray"

typedef struct numpy_dtype {
  PyObject head;
  PyTypeObject *scalar_type;
  char kind;
} numpy_dtype;

typedef struct numpy_array {
  PyObject head;
  char *data;
  int dimensions;
  Py_ssize_t *lengths, *strides;
  PyObject *base;
  numpy_dtype *dtype;
  int flags;
} numpy_array;

/* The size of the buffer that an array owns. */
static inline size_t owned_bytes(const numpy_array *array) {
  enum { OWNS_DATA = 4 };
  if (!array->data || !(array->flags & OWNS_DATA)) return 0;
  Py_ssize_t bytes = 0;
  for (int i = 0; i < array->dimensions; i++) {
    if (array->lengths[i] == 0) return 0;
    if (array->lengths[i] == 1) continue;
    bytes = Py_MAX(bytes, array->lengths[i] * array->strides[i]);
  }
  return (size_t)bytes;
}

#endif

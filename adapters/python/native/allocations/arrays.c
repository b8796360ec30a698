#include "adapters/python/native/allocations/arrays.h"

#include <string.h>

#include "adapters/python/native/allocations/hooks.h"
#include "adapters/python/native/base/numpy.h"

/* An array has no buffer yet when it is allocated. So its stack is kept until
 * the next is made or freed, and its size is read then. */
static struct {
  samples *taken; /* NULL unless recording. */
  allocfunc allocate;
  destructor destroy;
  const numpy_array *newest;
} arrays;

void settle_arrays(void) {
  const numpy_array *array = arrays.newest;
  if (!array) return;
  arrays.newest = NULL;
  const stack *where = &arrays.taken->kept;
  count_allocation(where, &array->data, owned_bytes(array));
  /* To free code could run a callback, and that could make an array. */
  pause_sampling();
  for (size_t i = 0; i < where->count; i++) Py_DECREF(where->places[i].code);
  resume_sampling();
}

static PyObject *allocate_array(PyTypeObject *type, Py_ssize_t items) {
  PyObject *object = arrays.allocate(type, items);
  if (!object || !arrays.taken || !is_sampling()) return object;
  ((numpy_array *)object)->data = NULL;
  settle_arrays();
  if (!arrays.taken) return object;
  stack *where = &arrays.taken->kept;
  read_stack(arrays.taken, where);
  for (size_t i = 0; i < where->count; i++) Py_INCREF(where->places[i].code);
  arrays.newest = (numpy_array *)object;
  return object;
}

static void destroy_array(PyObject *object) {
  const numpy_array *array = (numpy_array *)object;
  if (array == arrays.newest) settle_arrays();
  count_release(&array->data);
  arrays.destroy(object);
}

static PyTypeObject *find_array_type(void) {
  static const char *const homes[] = {"numpy._core._multiarray_umath",
                                      "numpy.core._multiarray_umath"};
  for (size_t i = 0; i < Py_ARRAY_LENGTH(homes); i++) {
    PyObject *module = PyDict_GetItemString(PyImport_GetModuleDict(), homes[i]);
    if (!module || !PyModule_Check(module)) continue;
    PyObject *type = PyDict_GetItemString(PyModule_GetDict(module), "ndarray");
    if (type && PyType_Check(type) &&
        strcmp(((PyTypeObject *)type)->tp_name, NUMPY_ARRAY) == 0) {
      return (PyTypeObject *)type;
    }
  }
  return NULL;
}

void look_for_numpy(samples *taken) {
  arrays.taken = taken;
  PyTypeObject *type = arrays.allocate ? NULL : find_array_type();
  if (!type) return;
  arrays.allocate = type->tp_alloc;
  arrays.destroy = type->tp_dealloc;
  type->tp_alloc = allocate_array;
  type->tp_dealloc = destroy_array;
}

void stop_watching_arrays(void) {
  settle_arrays();
  arrays.taken = NULL;
}

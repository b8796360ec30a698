#include "adapters/python/native/heap/inert.h"

#include <string.h>

enum { DEEPEST = 6, MOST_ITEMS = 16, LARGEST_SCALAR_BYTES = 1024 };

typedef struct inspection {
  walk *census;
  int depth;
  int parts_left; /* Bounds the work for one question. */
} inspection;

static int holds_data(PyObject *object, void *context);

static bool function_holds_data(const PyFunctionObject *function,
                                inspection *look) {
  if (!is_namespace(look->census, function->func_globals) ||
      holds_data(function->func_closure, look) ||
      holds_data(function->func_defaults, look)) {
    return true;
  }
  PyObject *dicts[] = {function->func_kwdefaults, function->func_dict};
  for (size_t i = 0; i < Py_ARRAY_LENGTH(dicts); i++) {
    if (dicts[i] && PyDict_Type.tp_traverse(dicts[i], holds_data, look)) {
      return true;
    }
  }
  return false;
}

static bool is_wrapper(PyObject *object) {
  const PyTypeObject *type = Py_TYPE(object);
  return (type == &PyTuple_Type && PyTuple_GET_SIZE(object) <= MOST_ITEMS) ||
         (type == &PyFrozenSet_Type && PySet_GET_SIZE(object) <= MOST_ITEMS) ||
         type == &PyCell_Type || type == &PyProperty_Type ||
         PyCFunction_Check(object);
}

static bool is_code(const PyTypeObject *type) {
  return type == &PyCode_Type || type == &PyMethodDescr_Type ||
         type == &PyClassMethodDescr_Type || type == &PyGetSetDescr_Type ||
         type == &PyMemberDescr_Type || type == &PyWrapperDescr_Type;
}

static bool parts_hold_data(PyObject *object, inspection *look) {
  PyTypeObject *type = Py_TYPE(object);
  if (type == &PyFunction_Type) {
    return function_holds_data((PyFunctionObject *)object, look);
  }
  if (type == &PyStaticMethod_Type || type == &PyClassMethod_Type) {
    return holds_data(((PyObject **)(object + 1))[0], look); /* __func__ */
  }
  return !is_wrapper(object) || type->tp_traverse(object, holds_data, look);
}

static int holds_data(PyObject *object, void *context) {
  inspection *look = context;
  if (!object || is_code(Py_TYPE(object))) return false;
  const class_facts *facts = facts_of(look->census, object);
  if (!facts) return false;
  if (facts->is_leaf) {
    return facts->size_of && !PyLong_CheckExact(object)
               ? size_of_object(facts, object) > LARGEST_SCALAR_BYTES
               : PyBytes_CheckExact(object) &&
                     PyBytes_GET_SIZE(object) > LARGEST_SCALAR_BYTES;
  }
  if (facts->shape == SHAPE_CLASS || facts->shape == SHAPE_MODULE) {
    return PyObject_IS_GC(object) && !is_namespace(look->census, object);
  }
  if (look->depth == DEEPEST || look->parts_left == 0) return true;
  look->depth++, look->parts_left--;
  bool holds = parts_hold_data(object, look);
  look->depth--;
  return holds;
}

bool is_inert(walk *census, PyObject *object) {
  return !holds_data(object, &(inspection){census, 0, 4 * MOST_ITEMS});
}

bool is_bookkeeping(PyObject *name) {
  static const char *const names[] = {"__all__",
                                      "__annotations__",
                                      "__builtins__",
                                      "__dataclass_params__",
                                      "__dataclass_fields__",
                                      "__doc__",
                                      "__loader__",
                                      "__orig_bases__",
                                      "__path__",
                                      "__slots__",
                                      "__spec__",
                                      "__static_attributes__",
                                      "__abstractmethods__",
                                      "_abc_impl"};
  if (!PyUnicode_Check(name) || !PyUnicode_IS_ASCII(name)) return false;
  const char *spelling = PyUnicode_DATA(name);
  for (size_t i = 0; spelling[0] == '_' && i < Py_ARRAY_LENGTH(names); i++) {
    if (strcmp(spelling, names[i]) == 0) return true;
  }
  return false;
}

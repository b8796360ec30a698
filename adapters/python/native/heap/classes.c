#include "adapters/python/native/heap/classes.h"

#include <string.h>

#include "adapters/python/native/base/numpy.h"

static bool descends_from(const PyTypeObject *type, const char *name) {
  for (; type; type = type->tp_base) {
    if (!is_python_class(type) && strcmp(type->tp_name, name) == 0) return true;
  }
  return false;
}

static shape shape_of(PyObject *object) {
  if (is_dict(object)) return SHAPE_DICT;
  if (PyList_Check(object)) return SHAPE_LIST;
  if (PyTuple_Check(object)) return SHAPE_TUPLE;
  if (PyAnySet_Check(object)) return SHAPE_SET;
  if (PyByteArray_Check(object)) return SHAPE_BYTEARRAY;
  if (PyCell_Check(object)) return SHAPE_CELL;
  if (PyFunction_Check(object)) return SHAPE_FUNCTION;
  if (is_generator(object)) return SHAPE_GENERATOR;
  if (PyFrame_Check(object)) return SHAPE_FRAME;
  if (PyCode_Check(object)) return SHAPE_CODE;
  if (PyTraceBack_Check(object)) return SHAPE_TRACEBACK;
  if (PyExceptionInstance_Check(object)) return SHAPE_EXCEPTION;
  if (PyType_Check(object)) return SHAPE_CLASS;
  if (PyModule_Check(object)) return SHAPE_MODULE;
  if (descends_from(Py_TYPE(object), "collections.deque")) return SHAPE_DEQUE;
  if (descends_from(Py_TYPE(object), "_io.StringIO")) return SHAPE_STRING_IO;
  if (descends_from(Py_TYPE(object), NUMPY_ARRAY)) return SHAPE_NUMPY_ARRAY;
  return SHAPE_OTHER;
}

/* Another library's __sizeof__ might run any code, or let go of the GIL. */
static bool has_plain_sizeof(const PyTypeObject *type) {
  static const char *const prefixes[] = {
      "collections.", "array.",   "_io.",      "decimal.", "_struct.", "re.",
      "itertools.",   "_pickle.", "xml.etree", "_queue.",  NUMPY_ARRAY};
  for (size_t i = 0; i < Py_ARRAY_LENGTH(prefixes); i++) {
    if (!strncmp(type->tp_name, prefixes[i], strlen(prefixes[i]))) return true;
  }
  return !(type->tp_flags & Py_TPFLAGS_HEAPTYPE) && !strchr(type->tp_name, '.');
}

static PyCFunction sizeof_method(const PyTypeObject *type) {
  for (; type->tp_base; type = type->tp_base) {
    for (const PyMethodDef *method = type->tp_methods;
         method && method->ml_name; method++) {
      if (strcmp(method->ml_name, "__sizeof__") == 0 &&
          (method->ml_flags & METH_NOARGS) && has_plain_sizeof(type)) {
        return method->ml_meth;
      }
    }
  }
  return NULL;
}

static bool has_members(const PyTypeObject *type) {
  for (; type; type = type->tp_base) {
    for (const PyMemberDef *each = type->tp_members; each && each->name;
         each++) {
      if (is_object_member(each)) return true;
    }
  }
  return false;
}

class_facts study_class(namer *names, PyTypeObject *type, PyObject *instance) {
  const PyTypeObject *base = base_in_c(type);
  shape form = shape_of(instance);
  class_facts facts = {
      .size_of = sizeof_method(type),
      .traverse =
          base->tp_flags & Py_TPFLAGS_HAVE_GC ? base->tp_traverse : NULL,
      .header_bytes = (uint32_t)_PyType_PreHeaderSize(type),
      .shape = form,
      .has_buffer = descends_from(type, "_io.BytesIO") ||
                    form == SHAPE_STRING_IO ||
                    descends_from(type, "array.array"),
      .is_recycled = is_recycled(type),
      .has_members = has_members(type),
      .has_attributes =
          type->tp_dictoffset || (type->tp_flags & Py_TPFLAGS_MANAGED_DICT),
      .is_heap_type = type->tp_flags & Py_TPFLAGS_HEAPTYPE};
  facts.is_leaf = facts.shape == SHAPE_OTHER && !facts.traverse &&
                  !facts.has_members && !facts.has_attributes &&
                  !facts.is_heap_type;
  bool is_spine =
      type == base && (facts.shape == SHAPE_DICT || facts.shape == SHAPE_LIST ||
                       facts.shape == SHAPE_SET || facts.shape == SHAPE_DEQUE);
  facts.identity = identity_of_class(names, type, is_spine ? "spine" : NULL);
  return facts;
}

uint64_t size_of_object(const class_facts *facts, PyObject *object) {
  const PyTypeObject *type = Py_TYPE(object);
  Py_ssize_t bytes = type->tp_basicsize;
  if (facts->size_of) {
    PyObject *answer = facts->size_of(object, NULL);
    Py_ssize_t stated = answer ? PyLong_AsSsize_t(answer) : -1;
    Py_XDECREF(answer);
    if (stated < 0) {
      PyErr_Clear();
    } else {
      bytes = stated;
    }
  } else if (facts->shape == SHAPE_STRING_IO) {
    bytes += (Py_ssize_t)(((string_io *)object)->room * sizeof(Py_UCS4));
  } else if (type->tp_itemsize) {
    bytes += Py_ABS(((PyVarObject *)object)->ob_size) * type->tp_itemsize;
  }
  return (uint64_t)bytes + facts->header_bytes;
}

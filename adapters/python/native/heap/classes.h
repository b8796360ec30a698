/* What a census needs to know of each class, worked out once. */
#ifndef HCEN_PYTHON_CLASSES_H
#define HCEN_PYTHON_CLASSES_H

#include "adapters/python/native/program/names.h"

typedef enum shape {
  SHAPE_OTHER,
  SHAPE_DICT,
  SHAPE_LIST,
  SHAPE_TUPLE,
  SHAPE_SET,
  SHAPE_DEQUE,
  SHAPE_BYTEARRAY,
  SHAPE_STRING_IO,
  SHAPE_CELL,
  SHAPE_FUNCTION,
  SHAPE_GENERATOR,
  SHAPE_FRAME,
  SHAPE_CODE,
  SHAPE_TRACEBACK,
  SHAPE_EXCEPTION,
  SHAPE_CLASS,
  SHAPE_MODULE,
  SHAPE_NUMPY_ARRAY
} shape;

typedef struct class_facts {
  uint64_t identity;
  PyCFunction size_of;   /* NULL: the class's own figures tell. */
  traverseproc traverse; /* That of its nearest base in C. */
  uint32_t header_bytes; /* Before the object, in its block. */
  shape shape;
  bool is_leaf;    /* Its instances refer to nothing. */
  bool has_buffer; /* A field that only its C code knows points to one. */
  bool is_recycled, has_members, has_attributes, is_heap_type;
} class_facts;

class_facts study_class(namer *names, PyTypeObject *type, PyObject *instance);

/* As sys.getsizeof, but no __sizeof__ written in Python is run. */
uint64_t size_of_object(const class_facts *facts, PyObject *object);

#endif

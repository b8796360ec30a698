/* Python's strings as C text, with nothing cached on them. */
#ifndef HCEN_PYTHON_TEXT_H
#define HCEN_PYTHON_TEXT_H

#include "adapters/python/native/base/layout.h"

/* Begin one with `text name; text_set(&name, "")`. What does not fit is cut. */
typedef struct text {
  size_t length;
  char bytes[PATH_MAX];
} text;

/* Each returns the whole text so far. */
const char *text_set(text *out, const char *start);
const char *text_add(text *out, const char *more);
const char *text_add_string(text *out, PyObject *string);

/* Python's own hash, which it keeps in the string. Runs no subclass's code. */
static inline uint64_t hash_of_string(PyObject *string) {
  Py_hash_t known = ((PyASCIIObject *)string)->hash;
  return (uint64_t)(known != -1 ? known : PyUnicode_Type.tp_hash(string));
}

/* The string under a key of a dictionary, or NULL. */
PyObject *string_item(PyObject *dict, const char *key);

#endif

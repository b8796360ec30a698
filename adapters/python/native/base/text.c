#include "adapters/python/native/base/text.h"

#include <string.h>

const char *text_set(text *out, const char *start) {
  out->length = 0;
  return text_add(out, start);
}

const char *text_add(text *out, const char *more) {
  size_t length = strnlen(more, sizeof out->bytes - 1 - out->length);
  memcpy(out->bytes + out->length, more, length);
  out->length += length;
  out->bytes[out->length] = '\0';
  return out->bytes;
}

const char *text_add_string(text *out, PyObject *string) {
  if (PyUnicode_IS_ASCII(string)) return text_add(out, PyUnicode_DATA(string));
  PyObject *type, *value, *traceback;
  PyErr_Fetch(&type, &value, &traceback);
  PyObject *bytes = PyUnicode_AsEncodedString(string, "utf-8", "surrogatepass");
  if (bytes) text_add(out, PyBytes_AS_STRING(bytes));
  Py_XDECREF(bytes);
  PyErr_Restore(type, value, traceback);
  return out->bytes;
}

/* Dunder names come first in a namespace. A lookup by hash would make a string
 * and could run a key's __eq__. */
PyObject *string_item(PyObject *dict, const char *key) {
  enum { MOST_TRIED = 4096 };
  PyObject *name, *value;
  Py_ssize_t position = 0;
  while (dict && position < MOST_TRIED &&
         PyDict_Next(dict, &position, &name, &value)) {
    if (PyUnicode_Check(name) && !PyUnicode_CompareWithASCIIString(name, key)) {
      return PyUnicode_Check(value) ? value : NULL;
    }
  }
  return NULL;
}

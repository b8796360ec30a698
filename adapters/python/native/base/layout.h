/* All that differs between versions of CPython. The public API would make the
 * dictionaries and frame objects that it returns, and so change the heap. */
#ifndef HCEN_PYTHON_LAYOUT_H
#define HCEN_PYTHON_LAYOUT_H

#define Py_BUILD_CORE_MODULE 1
#include <Python.h>

#define PYTHON_SINCE(minor) (PY_MINOR_VERSION >= (minor))
#if PY_VERSION_HEX < 0x030b0100 || PYTHON_SINCE(16) || defined(Py_GIL_DISABLED)
#error "heapcensus knows CPython 3.11.1 to 3.15, with the GIL"
#endif

#include <internal/pycore_code.h>
#include <internal/pycore_dict.h>
#include <internal/pycore_frame.h>
#include <internal/pycore_object.h>
#if PYTHON_SINCE(14)
#include <internal/pycore_interpframe.h>
#endif
#include <stdbool.h>
#include <stdint.h>
#include <structmember.h>

typedef _PyInterpreterFrame python_frame;

static inline python_frame *innermost_frame(const PyThreadState *thread) {
#if PYTHON_SINCE(13)
  return thread->current_frame;
#else
  return thread->cframe->current_frame;
#endif
}

/* Passes over the interpreter's own frames, and those still being set up. */
static inline python_frame *running_frame_from(python_frame *frame) {
  while (frame && _PyFrame_IsIncomplete(frame)) frame = frame->previous;
  return frame;
}

static inline PyCodeObject *code_of_frame(python_frame *frame) {
#if PYTHON_SINCE(13)
  return _PyFrame_GetCode(frame);
#else
  return frame->f_code;
#endif
}

static inline int offset_of_frame(python_frame *frame) {
  return _PyInterpreterFrame_LASTI(frame) * (int)sizeof(_Py_CODEUNIT);
}

static inline PyObject *local_of_frame(const python_frame *frame, int index) {
#if PYTHON_SINCE(14)
  _PyStackRef local = frame->localsplus[index];
  return PyStackRef_IsNull(local) || PyStackRef_IsTaggedInt(local)
             ? NULL
             : PyStackRef_AsPyObjectBorrow(local);
#else
  return frame->localsplus[index];
#endif
}

static inline bool is_generator(PyObject *object) {
  return PyGen_CheckExact(object) || PyCoro_CheckExact(object) ||
         PyAsyncGen_CheckExact(object);
}

/* NULL once it has ended. Coroutines have the same layout. */
static inline python_frame *frame_of_generator(PyObject *object) {
  PyGenObject *generator = (PyGenObject *)object;
  return generator->gi_frame_state < FRAME_CLEARED
             ? (python_frame *)&generator->gi_iframe
             : NULL;
}

/* The unchecked thread state, which is NULL if this thread has no GIL. */
static inline PyThreadState *current_thread(void) {
#if PYTHON_SINCE(13)
  return PyThreadState_GetUnchecked();
#else
  return _PyThreadState_UncheckedGet();
#endif
}

/* Where an instance keeps its attributes: in a dictionary, or as bare values
 * whose names are the keys that its class shares. */
typedef struct attribute_store {
  PyObject *dict;
  PyObject **values;
  const void *block; /* Of the values, if they have one of their own. */
  size_t bytes;      /* Of the values, which __sizeof__ leaves out. */
} attribute_store;

static inline PyDictKeysObject *shared_keys_of(PyTypeObject *type) {
  return ((PyHeapTypeObject *)type)->ht_cached_keys;
}

static inline attribute_store managed_attributes(PyObject *object) {
  attribute_store store = {0};
#if PYTHON_SINCE(13)
  store.dict = (PyObject *)_PyObject_GetManagedDict(object);
  if (!(Py_TYPE(object)->tp_flags & Py_TPFLAGS_INLINE_VALUES)) return store;
  PyDictValues *values = _PyObject_InlineValues(object);
  store.bytes = (values->capacity + 1U) * sizeof(void *) +
                _Py_SIZE_ROUND_UP(values->capacity, sizeof(void *));
  if (values->valid && !store.dict) store.values = values->values;
#else
#if PYTHON_SINCE(12)
  PyDictOrValues either = *_PyObject_DictOrValuesPointer(object);
  bool has_values = _PyDictOrValues_IsValues(either);
  PyDictValues *values = has_values ? _PyDictOrValues_GetValues(either) : NULL;
  store.dict = has_values ? NULL : _PyDictOrValues_GetDict(either);
#else
  PyDictValues *values = *_PyObject_ValuesPointer(object);
  store.dict = *_PyObject_ManagedDictPointer(object);
#endif
  if (!values) return store;
  const PyDictKeysObject *keys = shared_keys_of(Py_TYPE(object));
  size_t prefix = ((const uint8_t *)values)[-1];
  store.values = values->values;
  store.block = (const uint8_t *)values - prefix;
  store.bytes =
      prefix + (size_t)(keys->dk_nentries + keys->dk_usable) * sizeof(void *);
#endif
  return store;
}

static inline attribute_store attributes_of(PyObject *object) {
  PyTypeObject *type = Py_TYPE(object);
  if (type->tp_flags & Py_TPFLAGS_MANAGED_DICT) {
    return managed_attributes(object);
  }
  PyObject **dict = type->tp_dictoffset ? _PyObject_GetDictPtr(object) : NULL;
  return (attribute_store){.dict = dict ? *dict : NULL};
}

static inline bool is_object_member(const PyMemberDef *member) {
  return member->type == T_OBJECT || member->type == T_OBJECT_EX;
}

static inline bool is_dict(PyObject *object) {
#if PYTHON_SINCE(15)
  return PyAnyDict_Check(object);
#else
  return PyDict_Check(object);
#endif
}

static inline const void *block_of_bytearray(PyObject *object) {
#if PYTHON_SINCE(15)
  return ((PyByteArrayObject *)object)->ob_bytes_object;
#else
  return ((PyByteArrayObject *)object)->ob_bytes;
#endif
}

/* The start of io.StringIO, which tells neither its size nor what it holds. */
typedef struct string_io {
  PyObject head;
  Py_UCS4 *characters;
  Py_ssize_t position, length;
  size_t room;
  int state;
  /* Until it is first read or sought, the text is in here. */
#if PYTHON_SINCE(14)
  _PyUnicodeWriter *writer;
#elif PYTHON_SINCE(12)
  _PyUnicodeWriter writer;
#else
  PyObject *lists[2];
#endif
} string_io;

/* One of two parts, or NULL. */
static inline PyObject *text_of_string_io(const string_io *file, int part) {
#if PYTHON_SINCE(14)
  return part || !file->writer ? NULL : file->writer->buffer;
#elif PYTHON_SINCE(12)
  return part ? NULL : file->writer.buffer;
#else
  return file->lists[part];
#endif
}

/* Whether a dead object's block may wait on a free list, unseen by the
 * allocator, for some other line to use. */
static inline bool is_recycled(const PyTypeObject *type) {
  return type == &PyDict_Type || type == &PyList_Type ||
         type == &PyTuple_Type || type == &PyFloat_Type ||
         type == &PySlice_Type || type == &PyContext_Type ||
         (PYTHON_SINCE(14) &&
          (type == &PyLong_Type || type == &PyComplex_Type ||
           type == &PyMethod_Type || type == &PyCFunction_Type ||
           type == &PyCMethod_Type || type == &PyRange_Type ||
           type == &PyRangeIter_Type || type == &PyListIter_Type ||
           type == &PyTupleIter_Type));
}

static inline bool are_keys_recycled(const PyDictKeysObject *keys) {
  return keys->dk_log2_size == 3 && DK_IS_UNICODE(keys);
}

#endif

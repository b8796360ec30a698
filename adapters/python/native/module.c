/* heapcensus._native. Its signatures are in _native.pyi. */
#include "adapters/python/native/allocations/arrays.h"
#include "adapters/python/native/base/tracked.h"
#include "adapters/python/native/program/names.h"
#include "adapters/python/native/recording.h"

static PyObject *start(PyObject *module, PyObject *arguments) {
  (void)module;
  const char *list;
  PyObject *script;
  recording_request request = {0};
  if (!PyArg_ParseTuple(arguments, "zSUU", &list, &script,
                        &request.standard_folder, &request.our_folder)) {
    return NULL;
  }
  if (present_monitor()) {
    return PyErr_Format(PyExc_RuntimeError, "heapcensus is recording already");
  }
  hcen_options options = {.size = sizeof options};
  hcen_error error = {0};
  if (list && hcen_options_parse(list, &options, NULL, 0, &error) != HCEN_OK) {
    return PyErr_Format(PyExc_ValueError, "%s", error.message);
  }
  request.options = list ? &options : NULL;
  request.script = PyBytes_GET_SIZE(script) ? PyBytes_AS_STRING(script) : NULL;
  bool started = start_recording(&request, &error);
  if (list && !started) return PyErr_Format(PyExc_OSError, "%s", error.message);
  return PyBool_FromLong(started);
}

static PyObject *stop(PyObject *module, PyObject *at_exit) {
  (void)module;
  stop_recording(at_exit == Py_True);
  Py_RETURN_NONE;
}

static PyObject *is_recording(PyObject *module, PyObject *unused) {
  (void)module, (void)unused;
  return PyBool_FromLong(present_monitor() != NULL);
}

static PyObject *census(PyObject *module, PyObject *unused) {
  (void)module, (void)unused;
  settle_arrays();
  return PyBool_FromLong(hcen_monitor_census(present_monitor()));
}

static PyObject *marker(PyObject *module, PyObject *arguments) {
  (void)module;
  const char *words;
  if (!PyArg_ParseTuple(arguments, "y", &words)) return NULL;
  hcen_monitor_marker(present_monitor(), words);
  Py_RETURN_NONE;
}

static PyObject *after_fork(PyObject *module, PyObject *unused) {
  (void)module, (void)unused;
  resume_in_child();
  Py_RETURN_NONE;
}

static PyMethodDef methods[] = {
    {"start", start, METH_VARARGS, NULL},
    {"stop", stop, METH_O, NULL},
    {"is_recording", is_recording, METH_NOARGS, NULL},
    {"census", census, METH_NOARGS, NULL},
    {"marker", marker, METH_VARARGS, NULL},
    {"after_fork", after_fork, METH_NOARGS, NULL},
    {0}};

static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "_native",
                                 .m_size = -1, .m_methods = methods};

PyMODINIT_FUNC PyInit__native(void);

PyMODINIT_FUNC PyInit__native(void) {
  if (Py_Version >> 16 != PY_VERSION_HEX >> 16) {
    PyErr_SetString(PyExc_ImportError, "built for CPython " PY_VERSION);
    return NULL;
  }
  if (PyInterpreterState_Get() != PyInterpreterState_Main()) {
    PyErr_SetString(PyExc_ImportError, "only the main interpreter is recorded");
    return NULL;
  }
  if (!find_tracked_objects() || !find_python_classes()) return NULL;
  return PyModule_Create(&definition);
}

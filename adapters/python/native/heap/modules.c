#include "adapters/python/native/heap/modules.h"

#include <stdlib.h>

#include "adapters/python/native/heap/restless.h"

static module_group group_of(walk *census, PyObject *name, PyObject *globals) {
  static const char *const schedulers[] = {"_asyncio", "asyncio.tasks",
                                           "threading"};
  for (size_t i = 0; i < Py_ARRAY_LENGTH(schedulers); i++) {
    if (!PyUnicode_CompareWithASCIIString(name, schedulers[i])) {
      return SCHEDULERS;
    }
  }
  return origin_of_module(census->names.known, globals) == USER
             ? USER_MODULES
             : LIBRARY_MODULES;
}

static bool add_root(walk *census, holder_list *group, PyObject *object) {
  if (is_namespace(census, object) ||
      !add_holder(census, group, (holder){.object = object})) {
    return false;
  }
  reserve_namespace(census, object);
  return true;
}

static void find_classes(walk *census, holder_list *group, PyObject *globals) {
  PyObject *value;
  for (Py_ssize_t at = 0; PyDict_Next(globals, &at, NULL, &value);) {
    if (!PyType_Check(value) || !PyObject_IS_GC(value)) continue;
    PyTypeObject *type = (PyTypeObject *)value;
    if (!is_python_class(type) ||
        module_of_class(&census->names, type) == globals) {
      add_root(census, group, value);
    }
  }
}

module_roots find_modules(walk *census) {
  module_roots roots = {0};
  PyObject *name, *module, *modules = PyImport_GetModuleDict();
  for (Py_ssize_t at = 0; PyDict_Next(modules, &at, &name, &module);) {
    PyObject *globals = PyUnicode_Check(name) && PyModule_Check(module)
                            ? PyModule_GetDict(module)
                            : NULL;
    if (!globals || is_namespace(census, globals)) continue;
    holder_list *group = &roots.groups[group_of(census, name, globals)];
    if (!add_root(census, group, module)) continue;
    reserve_namespace(census, globals);
    find_classes(census, group, globals);
  }
  return roots;
}

void walk_modules(walk *census, module_roots *roots, module_group group) {
  holder_list *list = &roots->groups[group];
  for (size_t i = 0; i < list->count; i++) {
    PyObject *object = list->items[i].object;
    uint64_t root = 0;
    if (census->trace) {
      root = PyType_Check(object)
                 ? root_of_class(&census->names, (PyTypeObject *)object)
                 : root_of_module(&census->names, PyModule_GetDict(object));
    }
    reach_namespace(census, root, object);
  }
  free(list->items);
  census->is_in_users_modules = group == USER_MODULES;
  walk_variables(census);
  census->is_in_users_modules = false;
}

#include "adapters/python/native/program/names.h"

#include <string.h>

#include "adapters/python/native/program/declarations.h"

static destructor python_class_dealloc;

bool find_python_classes(void) {
  PyObject *sample = PyErr_NewException("heapcensus.Sample", NULL, NULL);
  if (sample) python_class_dealloc = ((PyTypeObject *)sample)->tp_dealloc;
  Py_XDECREF(sample);
  return sample != NULL;
}

bool is_python_class(const PyTypeObject *type) {
  return type->tp_dealloc == python_class_dealloc &&
         !((const PyHeapTypeObject *)type)->_ht_tpname;
}

const PyTypeObject *base_in_c(const PyTypeObject *type) {
  while (is_python_class(type)) type = type->tp_base;
  return type;
}

void namer_open(namer *names, hcen_recorder *recorder, program *known) {
  hcen_name any = {
      .size = sizeof any, .name = "[*]", .kind = "path", .role = "key"};
  *names = (namer){.recorder = recorder,
                   .known = known,
                   .any_item = hcen_intern(recorder, &any)};
  PyObject *name, *module, *modules = PyImport_GetModuleDict();
  for (Py_ssize_t at = 0; PyDict_Next(modules, &at, &name, &module);) {
    if (!PyUnicode_Check(name) || !PyModule_Check(module)) continue;
    uintptr_t globals = (uintptr_t)PyModule_GetDict(module);
    table_put(&names->modules, hash_of_string(name) | 1, globals);
    if (globals && !table_get(&names->modules, globals)) {
      table_put(&names->modules, globals, (uintptr_t)name);
    }
  }
}

void namer_close(namer *names) {
  table_clear(&names->made);
  table_clear(&names->modules);
}

/* ---- Spelling ---- */

static PyObject *module_called(const namer *names, PyObject *name) {
  if (!name) return NULL;
  return (PyObject *)(uintptr_t)table_get(&names->modules,
                                          hash_of_string(name) | 1);
}

PyObject *module_of_class(const namer *names, PyTypeObject *type) {
  if (!(type->tp_flags & Py_TPFLAGS_HEAPTYPE)) return NULL;
  return module_called(names, string_item(type->tp_dict, "__module__"));
}

/* The script goes by its file's name, as it would if it were imported. */
static const char *set_module_name(text *out, namer *names, PyObject *globals) {
  PyObject *name = string_item(globals, "__name__");
  text_set(out, "");
  if (!module_called(names, name)) {
    name =
        (PyObject *)(uintptr_t)table_get(&names->modules, (uintptr_t)globals);
  }
  if (!name) return out->bytes;
  PyObject *file = file_of_module(names->known, globals);
  if (!file || PyUnicode_CompareWithASCIIString(name, "__main__") != 0) {
    return text_add_string(out, name);
  }
  text path;
  text_set(&path, "");
  text_add_string(&path, file);
  char *start = strrchr(path.bytes, '/');
  start = start ? start + 1 : path.bytes;
  char *extension = strrchr(start, '.');
  if (extension && extension != start) *extension = '\0';
  return text_set(out, start);
}

static void add_qualifier(text *out, const text *module) {
  if (module->length == 0) return;
  text_add(out, module->bytes);
  text_add(out, ".");
}

const char *add_function_name(text *out, const program *known,
                              const PyCodeObject *code) {
  return is_word_of(known, code->co_qualname, OURS)
             ? text_add_string(out, code->co_qualname)
             : text_add(out, "<loaded code>");
}

/* NULL for a class that was named after data. */
static PyObject *name_of_python_class(const namer *names, PyTypeObject *type) {
  const PyHeapTypeObject *heap = (const PyHeapTypeObject *)type;
  if (is_word_of(names->known, heap->ht_qualname, OURS)) {
    return heap->ht_qualname;
  }
  return is_word_of(names->known, heap->ht_name, OURS) ? heap->ht_name : NULL;
}

static void add_class_name(text *out, text *module, namer *names,
                           PyTypeObject *type) {
  PyTypeObject *named = type;
  while (is_python_class(named) && !name_of_python_class(names, named)) {
    named = named->tp_base;
  }
  if (named != type) text_add(out, "subclass of ");
  set_module_name(module, names, module_of_class(names, named));
  if (!is_python_class(named)) {
    text_add(out, named->tp_name);
    return;
  }
  add_qualifier(out, module);
  text_add_string(out, name_of_python_class(names, named));
}

/* ---- Interning ---- */

/* Gives the name its origin, and in the user's code, its place. */
static uint64_t intern_at(namer *names, hcen_name name, PyObject *file,
                          int line) {
  origin source = file ? origin_of_file(names->known, file) : LIBRARY;
  text path;
  text_set(&path, "");
  name.size = sizeof name;
  if (!name.origin) name.origin = name_of_origin(source);
  if (source == USER && line > 0) {
    name.file = text_add_string(&path, file);
    name.line = (uint64_t)line;
  }
  return hcen_intern(names->recorder, &name);
}

static uint64_t pair(const void *first, const void *second) {
  return key_of_pair((uintptr_t)first, (uintptr_t)second);
}

static uint64_t remember(namer *names, uint64_t key, uint64_t identity) {
  table_put(&names->made, key, identity);
  return identity;
}

static PyObject *file_of_class(namer *names, PyTypeObject *type) {
  PyObject *globals = module_of_class(names, type);
  return globals ? file_of_module(names->known, globals) : NULL;
}

static uint64_t intern_class(namer *names, PyTypeObject *type, hcen_name name,
                             bool is_identity) {
  text spelling, module;
  text_set(&spelling, "");
  add_class_name(&spelling, &module, names, type);
  name.name = spelling.bytes;
  if (is_identity) name.type = spelling.bytes;
  name.module = module.bytes;
  PyObject *file = file_of_class(names, type);
  int line = 0;
  if (file && is_identity) {
    line = line_of_name(&names->known->declarations, file, NULL,
                        ((PyHeapTypeObject *)type)->ht_qualname);
  }
  return intern_at(names, name, file, line);
}

uint64_t identity_of_class(namer *names, PyTypeObject *type, const char *role) {
  const char *kind = is_python_class(type) ? "instance" : type->tp_name;
  return intern_class(names, type, (hcen_name){.kind = kind, .role = role},
                      true);
}

uint64_t root_of_class(namer *names, PyTypeObject *type) {
  return intern_class(names, type, (hcen_name){.kind = "path", .role = "root"},
                      false);
}

static uint64_t intern_code(namer *names, hcen_name name, PyCodeObject *code,
                            PyObject *globals, bool is_root) {
  text spelling, module;
  text_set(&spelling, is_root ? "" : name.kind);
  if (!is_root) text_add(&spelling, " ");
  name.module = set_module_name(&module, names, globals);
  add_qualifier(&spelling, &module);
  name.name = add_function_name(&spelling, names->known, code);
  if (is_root) text_add(&spelling, ".<locals>");
  return intern_at(names, name, code->co_filename,
                   is_root ? 0 : code->co_firstlineno);
}

uint64_t identity_of_code(namer *names, PyTypeObject *type, PyCodeObject *code,
                          PyObject *globals) {
  uint64_t key = pair(type, code), made = table_get(&names->made, key);
  if (made) return made;
  hcen_name name = {.kind = type->tp_name, .type = type->tp_name};
  return remember(names, key, intern_code(names, name, code, globals, false));
}

uint64_t root_of_frame(namer *names, python_frame *frame) {
  PyCodeObject *code = code_of_frame(frame);
  uint64_t key = pair(code, NULL), made = table_get(&names->made, key);
  if (made) return made;
  hcen_name name = {.kind = "path", .role = "root"};
  return remember(names, key,
                  intern_code(names, name, code, frame->f_globals, true));
}

uint64_t root_of_module(namer *names, PyObject *globals) {
  text module;
  hcen_name name = {
      .kind = "path",
      .role = "root",
      .origin = name_of_origin(origin_of_module(names->known, globals))};
  name.name = name.module = set_module_name(&module, names, globals);
  return intern_at(names, name, NULL, 0);
}

uint64_t root_called(namer *names, const char *name) {
  hcen_name root = {
      .name = name, .kind = "path", .role = "root", .origin = "runtime"};
  return intern_at(names, root, NULL, 0);
}

static uint64_t intern_edge(namer *names, const char *prefix, PyObject *name,
                            const char *role, PyObject *file, int line) {
  if (!is_word_of(names->known, name, OURS)) return names->any_item;
  text spelling;
  text_set(&spelling, prefix);
  hcen_name edge = {
      .name = text_add_string(&spelling, name), .kind = "path", .role = role};
  return intern_at(names, edge, file, line);
}

uint64_t edge_of_global(namer *names, PyObject *globals, PyObject *name) {
  if (!PyUnicode_Check(name)) return names->any_item;
  PyObject *file = file_of_module(names->known, globals);
  int line =
      file ? line_of_name(&names->known->declarations, file, NULL, name) : 0;
  return intern_edge(names, ".", name, "variable", file, line);
}

static uint64_t intern_attribute(namer *names, PyTypeObject *type,
                                 PyObject *name) {
  PyObject *classes = type->tp_mro;
  for (Py_ssize_t i = 0; classes && i < PyTuple_GET_SIZE(classes); i++) {
    PyTypeObject *each = (PyTypeObject *)PyTuple_GET_ITEM(classes, i);
    PyObject *file = file_of_class(names, each);
    int line = file
                   ? line_of_name(&names->known->declarations, file,
                                  ((PyHeapTypeObject *)each)->ht_qualname, name)
                   : 0;
    if (line) return intern_edge(names, ".", name, "field", file, line);
  }
  return intern_edge(names, ".", name, "field", file_of_class(names, type), 0);
}

uint64_t edge_of_attribute(namer *names, PyTypeObject *type, PyObject *name) {
  uint64_t key = pair(type, name), made = table_get(&names->made, key);
  if (made) return made;
  if (!is_word_of(names->known, name, OURS)) return names->any_item;
  return remember(names, key, intern_attribute(names, type, name));
}

uint64_t edge_of_key(namer *names, PyObject *key) {
  if (!is_word_of(names->known, key, USER)) return names->any_item;
  uint64_t memo = key_of_pair(0, hash_of_string(key));
  uint64_t made = table_get(&names->made, memo);
  if (made) return made;
  text spelling;
  text_set(&spelling, "['");
  text_add_string(&spelling, key);
  hcen_name edge = {.name = text_add(&spelling, "']"),
                    .kind = "path",
                    .role = "field",
                    .origin = "user"};
  return remember(names, memo, intern_at(names, edge, NULL, 0));
}

uint64_t edge_of_field(namer *names, const char *name) {
  uint64_t key = pair(name, NULL), made = table_get(&names->made, key);
  if (made) return made;
  text spelling;
  text_set(&spelling, ".");
  hcen_name edge = {
      .name = text_add(&spelling, name), .kind = "path", .role = "field"};
  return remember(names, key, intern_at(names, edge, NULL, 0));
}

uint64_t edge_of_variable(namer *names, const char *prefix, PyCodeObject *code,
                          PyObject *name) {
  uint64_t key = key_of_pair(pair(code, name), (uintptr_t)prefix);
  uint64_t made = table_get(&names->made, key);
  if (made) return made;
  int line = line_of_variable(&names->known->declarations, code, name);
  return remember(
      names, key,
      intern_edge(names, prefix, name, "variable", code->co_filename, line));
}

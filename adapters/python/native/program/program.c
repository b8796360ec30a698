#include "adapters/python/native/program/program.h"

#include <string.h>
#include <unistd.h>

#include "adapters/python/native/base/text.h"
#include "adapters/python/native/base/tracked.h"
#include "adapters/python/native/program/declarations.h"

enum { LONGEST_WORD = 200, DEEPEST_CONSTANT = 32 };

/* ---- Files ---- */

static bool is_within(PyObject *file, PyObject *folder) {
  return PyUnicode_Tailmatch(file, folder, 0, PY_SSIZE_T_MAX, -1) == 1;
}

static bool is_frozen(PyObject *file) {
  return PyUnicode_IS_ASCII(file) &&
         strncmp(PyUnicode_DATA(file), "<frozen ", strlen("<frozen ")) == 0;
}

/* An imported file need not exist: it may be compiled, or in an archive. */
static origin judge_file(program *known, PyObject *file, bool is_imported) {
  if (is_frozen(file)) return LIBRARY;
  text path;
  text_set(&path, "");
  if (text_add_string(&path, file)[0] == '<') return LOADED;
  int saved_errno = errno;
  bool exists = is_imported || access(path.bytes, F_OK) == 0;
  errno = saved_errno;
  origin judged = USER;
  if (!exists) {
    judged = LOADED;
  } else if (is_within(file, known->our_folder)) {
    judged = OURS;
  } else if (is_within(file, known->standard_folder) ||
             strstr(path.bytes, "/site-packages/") ||
             strstr(path.bytes, "/dist-packages/")) {
    judged = LIBRARY;
  }
  table_put(&known->files, hash_of_string(file) | 1, judged);
  return judged;
}

origin origin_of_file(program *known, PyObject *file) {
  origin judged = (origin)table_get(&known->files, hash_of_string(file) | 1);
  return judged ? judged : judge_file(known, file, false);
}

static bool is_main_module(PyObject *globals) {
  PyObject *name = string_item(globals, "__name__");
  return name && !PyUnicode_CompareWithASCIIString(name, "__main__");
}

PyObject *file_of_module(program *known, PyObject *globals) {
  PyObject *file = string_item(globals, "__file__");
  return file || !is_main_module(globals) ? file : known->main_file;
}

origin origin_of_module(program *known, PyObject *globals) {
  PyObject *file = file_of_module(known, globals);
  origin judged = file ? origin_of_file(known, file) : LOADED;
  if (judged != LOADED) return judged;
  return is_main_module(globals) ? USER : LIBRARY;
}

const char *name_of_origin(origin which) {
  return which == USER ? "user" : which == OURS ? "runtime" : "library";
}

/* ---- Words ---- */

static bool could_be_word(PyObject *name) {
  return PyUnicode_Check(name) && PyUnicode_GET_LENGTH(name) <= LONGEST_WORD;
}

static void add_word(program *known, PyObject *word, origin source) {
  if (!could_be_word(word)) return;
  uint64_t key = hash_of_string(word) | 1;
  if (table_get(&known->words, key) < source) {
    table_put(&known->words, key, source);
  }
}

bool is_word_of(const program *known, PyObject *name, origin lowest) {
  return could_be_word(name) &&
         (known->names_data ||
          table_get(&known->words, hash_of_string(name) | 1) >= lowest);
}

static void read_constant(program *known, PyObject *constant, origin source,
                          int depth) {
  if (depth > DEEPEST_CONSTANT) return;
  if (PyTuple_CheckExact(constant)) {
    for (Py_ssize_t i = 0; i < PyTuple_GET_SIZE(constant); i++) {
      read_constant(known, PyTuple_GET_ITEM(constant, i), source, depth + 1);
    }
  } else if (PyCode_Check(constant)) {
    PyCodeObject *code = (PyCodeObject *)constant;
    PyObject *parts[] = {code->co_name, code->co_qualname, code->co_names,
                         code->co_localsplusnames, code->co_consts};
    for (size_t i = 0; i < Py_ARRAY_LENGTH(parts); i++) {
      read_constant(known, parts[i], source, depth);
    }
    if (source == USER) read_declarations(&known->declarations, code);
  } else if (source == USER ||
             (could_be_word(constant) && PyUnicode_CHECK_INTERNED(constant))) {
    /* The compiler interns what looks like a name; no more of a library's
     * constants can name an attribute. */
    add_word(known, constant, source);
  }
}

static void read_code(program *known, PyCodeObject *code, origin source) {
  if (source == LOADED) return;
  uint64_t key = key_of_pair(
      key_of_pair(hash_of_string(code->co_filename), (uintptr_t)code),
      (uint64_t)Py_SIZE(code) << 32 | (uint32_t)code->co_firstlineno);
  if (table_get(&known->codes, key)) return;
  table_put(&known->codes, key, 1);
  read_constant(known, (PyObject *)code, source, 0);
}

void program_will_run(program *known, PyCodeObject *code) {
  python_frame *caller = running_frame_from(innermost_frame(current_thread()));
  PyObject *file = code->co_filename;
  if (!caller) {
    /* The script, or the text after -c. */
    bool has_file = judge_file(known, file, true) != LOADED;
    if (has_file && !known->main_file) known->main_file = Py_NewRef(file);
    read_code(known, code, USER);
  } else if (is_frozen(code_of_frame(caller)->co_filename)) {
    read_code(known, code, judge_file(known, file, true));
  } else {
    read_code(known, code, origin_of_file(known, file));
  }
}

/* ---- What was loaded before recording began ---- */

static void read_old_code(program *known, PyCodeObject *code) {
  read_code(known, code, origin_of_file(known, code->co_filename));
}

/* A module's own code is gone once it has run. */
static void read_old_module(program *known, PyObject *globals) {
  origin source = origin_of_module(known, globals);
  PyObject *name, *value;
  for (Py_ssize_t at = 0; PyDict_Next(globals, &at, &name, &value);) {
    if (source != USER || PyType_Check(value) || PyModule_Check(value)) {
      add_word(known, name, source);
    }
  }
  PyObject *file = string_item(globals, "__file__");
  if (file && !known->main_file && is_main_module(globals)) {
    known->main_file = Py_NewRef(file);
  }
}

static void read_old_object(PyObject *object, void *known) {
  if (PyFunction_Check(object)) {
    read_old_code(known, (PyCodeObject *)PyFunction_GET_CODE(object));
  } else if (PyModule_Check(object) && PyModule_GetDict(object)) {
    read_old_module(known, PyModule_GetDict(object));
  }
}

void program_open(program *known, hcen_allocator allocator) {
  known->files = known->words = known->declarations = known->codes =
      (table){.allocator = allocator};
  each_tracked_object(read_old_object, known);
  for (python_frame *frame = innermost_frame(current_thread());
       (frame = running_frame_from(frame)); frame = frame->previous) {
    read_old_code(known, code_of_frame(frame));
  }
}

void program_close(program *known) {
  table_clear(&known->files);
  table_clear(&known->words);
  table_clear(&known->declarations);
  table_clear(&known->codes);
  Py_CLEAR(known->main_file);
}

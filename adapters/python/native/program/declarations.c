#include "adapters/python/native/program/declarations.h"

#include <opcode.h>

#include "adapters/python/native/base/text.h"

/* The start of a qualified name. */
typedef struct scope {
  PyObject *file, *name;
  Py_ssize_t length;
} scope;

static scope whole_scope(PyObject *file, PyObject *name) {
  return (scope){file, name, name ? PyUnicode_GET_LENGTH(name) : 0};
}

static scope scope_around(scope inner) {
  while (inner.length > 0 &&
         PyUnicode_READ_CHAR(inner.name, --inner.length) != '.') {
  }
  return inner;
}

static uint64_t key_in(scope where, PyObject *name) {
  uint64_t key = hash_of_string(where.file);
  for (Py_ssize_t i = 0; i < where.length; i++) {
    key = key_of_pair(key, PyUnicode_READ_CHAR(where.name, i));
  }
  return key_of_pair(key, hash_of_string(name));
}

/* ---- Reading bytecode ---- */

/* Of two assignments, that in the body of a module, class or constructor is the
 * declaration, and then the earlier. So the least value wins. */
#define LATER_ASSIGNMENT (UINT64_C(1) << 32)

static void declare(table *lines, scope where, PyObject *name, int line,
                    uint64_t lateness) {
  uint64_t key = key_in(where, name), known = table_get(lines, key);
  uint64_t value = lateness | (uint32_t)line;
  if (line > 0 && (!known || value < known)) table_put(lines, key, value);
}

typedef struct instruction {
  int opcode, argument;
} instruction;

/* The local that an instruction leaves on top of the stack, or -1. */
static int local_loaded(instruction step) {
  switch (step.opcode) {
#ifdef LOAD_FAST_BORROW
    case LOAD_FAST_BORROW_LOAD_FAST_BORROW:
      return step.argument & 15;
    case LOAD_FAST_BORROW:
#endif
    case LOAD_FAST:
    case LOAD_DEREF:
      return step.argument;
#if PYTHON_SINCE(13)
    case LOAD_FAST_LOAD_FAST:
    case STORE_FAST_LOAD_FAST:
      return step.argument & 15;
#endif
    default:
      return -1;
  }
}

/* The local of this function's own that an instruction assigns, or -1. */
static int local_stored(const PyCodeObject *code, instruction step) {
  switch (step.opcode) {
    case STORE_FAST:
      return step.argument;
    case STORE_DEREF:
      return step.argument < code->co_nlocalsplus - code->co_nfreevars
                 ? step.argument
                 : -1;
#if PYTHON_SINCE(13)
    case STORE_FAST_STORE_FAST:
    case STORE_FAST_LOAD_FAST:
      return step.argument >> 4;
#endif
    default:
      return -1;
  }
}

static bool is_named(const PyCodeObject *code, const char *name) {
  return PyUnicode_CompareWithASCIIString(code->co_name, name) == 0;
}

static void read_instruction(table *lines, PyCodeObject *code,
                             instruction before, instruction step, int line) {
  scope module = whole_scope(code->co_filename, NULL);
  scope own = whole_scope(code->co_filename, code->co_qualname);
  int local = local_stored(code, step);
  if (local >= 0) {
    declare(lines, own, PyTuple_GET_ITEM(code->co_localsplusnames, local), line,
            0);
    return;
  }
  if (step.argument >= PyTuple_GET_SIZE(code->co_names)) return;
  PyObject *name = PyTuple_GET_ITEM(code->co_names, step.argument);
  if (step.opcode == STORE_NAME || step.opcode == STORE_GLOBAL) {
    bool in_module = is_named(code, "<module>");
    bool is_global = in_module || step.opcode == STORE_GLOBAL;
    declare(lines, is_global ? module : own, name, line,
            is_global && !in_module ? LATER_ASSIGNMENT : 0);
  } else if (step.opcode == STORE_ATTR && code->co_argcount > 0 &&
             local_loaded(before) == 0 && scope_around(own).length > 0) {
    declare(lines, scope_around(own), name, line,
            is_named(code, "__init__") ? 0 : LATER_ASSIGNMENT);
  }
}

static bool assigns(const PyCodeObject *code, instruction step) {
  return step.opcode == STORE_NAME || step.opcode == STORE_GLOBAL ||
         step.opcode == STORE_ATTR || local_stored(code, step) >= 0;
}

void read_declarations(table *lines, PyCodeObject *code) {
  /* Each line costs a search from the start of the code. */
  enum { MOST_ASSIGNMENTS = 2000 };
  for (int i = 0; i < code->co_argcount + code->co_kwonlyargcount; i++) {
    declare(lines, whole_scope(code->co_filename, code->co_qualname),
            PyTuple_GET_ITEM(code->co_localsplusnames, i), code->co_firstlineno,
            0);
  }
  PyObject *bytecode = PyCode_GetCode(code);
  if (!bytecode) {
    PyErr_Clear();
    return;
  }
  const uint8_t *bytes = (const uint8_t *)PyBytes_AS_STRING(bytecode);
  instruction before = {0};
  int extension = 0, assignments = 0;
  for (int at = 0;
       at + 1 < PyBytes_GET_SIZE(bytecode) && assignments < MOST_ASSIGNMENTS;
       at += 2) {
    instruction step = {bytes[at], extension | bytes[at + 1]};
    extension =
        step.opcode == EXTENDED_ARG ? (step.argument & 0x7fffff) << 8 : 0;
    if (step.opcode == CACHE || step.opcode == EXTENDED_ARG) continue;
    if (assigns(code, step)) {
      assignments++;
      read_instruction(lines, code, before, step, PyCode_Addr2Line(code, at));
    }
    before = step;
  }
  Py_DECREF(bytecode);
}

/* ---- Looking up ---- */

static int line_in(const table *lines, scope where, PyObject *name) {
  return (int)(uint32_t)table_get(lines, key_in(where, name));
}

int line_of_name(const table *lines, PyObject *file, PyObject *scope_name,
                 PyObject *name) {
  return line_in(lines, whole_scope(file, scope_name), name);
}

int line_of_variable(const table *lines, PyCodeObject *code, PyObject *name) {
  for (scope where = whole_scope(code->co_filename, code->co_qualname);
       where.length > 0; where = scope_around(where)) {
    int line = line_in(lines, where, name);
    if (line) return line;
  }
  return 0;
}

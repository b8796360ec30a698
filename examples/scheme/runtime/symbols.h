/* Symbols, and the global variables that they name. Symbols are numbered, and
 * are never collected. */
#ifndef SCHEME_RUNTIME_SYMBOLS_H
#define SCHEME_RUNTIME_SYMBOLS_H

#include "examples/scheme/runtime/value.h"

typedef struct symbol_object {
  uintptr_t header;
  uint32_t number;
  char name[]; /* UTF-8, with a final zero. */
} symbol_object;

value intern(const char *name, size_t length);
value symbol(const char *name);
value numbered_symbol(uint32_t number);

static inline uint32_t symbol_number(value v) {
  return ((symbol_object *)v)->number;
}
static inline const char *symbol_name(value v) {
  return ((symbol_object *)v)->name;
}
static inline size_t symbol_length(value v) {
  return length_of(v) - sizeof(uint32_t) - 1;
}

/* Each symbol names two globals, so that a program may define its own
 * `reverse` without breaking the library's `map`. */
typedef enum name_space { LIBRARY, PROGRAM, NAME_SPACES } name_space;

typedef uint32_t global_id;

typedef struct global_variable {
  value contents; /* UNDEFINED until it is defined. */
  site_id definition;
  bool has_shortcut; /* Compiled code assumes that it holds its primitive. */
  bool is_in_source; /* Its symbol is part of the program, and not data. */
} global_variable;

/* By global_id. Making a symbol may move the array. */
extern global_variable *globals;

size_t global_count(void);

static inline global_id global_named(value name, name_space space) {
  return symbol_number(name) * NAME_SPACES + space;
}
static inline value global_name(global_id global) {
  return numbered_symbol(global / NAME_SPACES);
}

static inline global_variable *library_global(value name) {
  return &globals[global_named(name, LIBRARY)];
}

value library_value(const char *name);
void define_in_library(const char *name, value contents);

/* Gives the program the library's names, but for those that begin with %. */
void export_library(void);

/* Whether the program has given this global a value of its own. */
bool is_program_global(global_id global);

void symbols_visit_roots(root_visitor visit);

#endif

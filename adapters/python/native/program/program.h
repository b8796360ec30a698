/* What belongs to the program's code, as against its data: its files, the words
 * in them, and the lines that declare its variables. */
#ifndef HCEN_PYTHON_PROGRAM_H
#define HCEN_PYTHON_PROGRAM_H

#include "adapters/python/native/base/layout.h"
#include "adapters/python/native/base/table.h"

/* Text that the program compiled for itself is LOADED, and may be data. */
typedef enum origin { LOADED = 1, OURS, LIBRARY, USER } origin;

typedef struct program {
  table files;        /* The origin of each. */
  table words;        /* The highest origin in which each occurs. */
  table declarations; /* See declarations.h. */
  table codes;        /* Those already read. */
  PyObject *standard_folder, *our_folder;
  PyObject *main_file; /* Python forgets it as the script ends. */
  bool names_data;     /* data=on */
} program;

/* Reads the code that is loaded already. */
void program_open(program *known, hcen_allocator allocator);
void program_close(program *known);

/* Reads code that is about to be run by import, exec or eval. */
void program_will_run(program *known, PyCodeObject *code);

origin origin_of_file(program *known, PyObject *file);
origin origin_of_module(program *known, PyObject *globals);
const char *name_of_origin(origin which);

/* NULL if it has none. */
PyObject *file_of_module(program *known, PyObject *globals);

/* Whether a profile may hold this name: it occurs in code of this origin or a
 * higher one. */
bool is_word_of(const program *known, PyObject *name, origin lowest);

#endif

/* The line that first assigns each variable or attribute, read from bytecode.
 * A scope is the qualified name of a function or class, or NULL for a module.
 */
#ifndef HCEN_PYTHON_DECLARATIONS_H
#define HCEN_PYTHON_DECLARATIONS_H

#include "adapters/python/native/base/layout.h"
#include "adapters/python/native/base/table.h"

void read_declarations(table *lines, PyCodeObject *code);

/* Zero if it is not known. */
int line_of_name(const table *lines, PyObject *file, PyObject *scope,
                 PyObject *name);

/* The same for a function's variable, which an enclosing one may declare. */
int line_of_variable(const table *lines, PyCodeObject *code, PyObject *name);

#endif

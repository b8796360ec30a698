/* Identities for classes, functions, roots and edges. Each holds only words of
 * the program's code. */
#ifndef HCEN_PYTHON_NAMES_H
#define HCEN_PYTHON_NAMES_H

#include "adapters/python/native/base/text.h"
#include "adapters/python/native/program/program.h"
#include "heapcensus/record.h"

/* It lasts for one census, as it knows objects by address. */
typedef struct namer {
  hcen_recorder *recorder;
  program *known;
  table made;
  /* Each one's globals by its name's hash, made odd, and the other way. */
  table modules;
  uint64_t any_item; /* The edge "[*]". */
} namer;

void namer_open(namer *names, hcen_recorder *recorder, program *known);
void namer_close(namer *names);

/* Whether `type` is a class statement's, or else written in C. */
bool is_python_class(const PyTypeObject *type);
bool find_python_classes(void);

/* The class itself, or else the nearest base that is written in C. */
const PyTypeObject *base_in_c(const PyTypeObject *type);

/* The globals of the module that defines a class, or NULL. */
PyObject *module_of_class(const namer *names, PyTypeObject *type);

/* The qualified name of a function, or "<loaded code>". */
const char *add_function_name(text *out, const program *known,
                              const PyCodeObject *code);

/* ---- Objects ---- */

uint64_t identity_of_class(namer *names, PyTypeObject *type, const char *role);

/* For the closures, generators or coroutines of one function. */
uint64_t identity_of_code(namer *names, PyTypeObject *type, PyCodeObject *code,
                          PyObject *globals);

/* ---- Roots ---- */

uint64_t root_of_module(namer *names, PyObject *globals);
uint64_t root_of_class(namer *names, PyTypeObject *type);
uint64_t root_of_frame(namer *names, python_frame *frame);
uint64_t root_called(namer *names, const char *name);

/* ---- Edges. One that cannot be named is `any_item`. ---- */

uint64_t edge_of_global(namer *names, PyObject *globals, PyObject *name);
uint64_t edge_of_attribute(namer *names, PyTypeObject *type, PyObject *name);
uint64_t edge_of_key(namer *names, PyObject *key);

/* `name` is static text, such as the name of a field of a C struct. */
uint64_t edge_of_field(namer *names, const char *name);

/* `prefix` is static text, such as ".<closure>.". */
uint64_t edge_of_variable(namer *names, const char *prefix, PyCodeObject *code,
                          PyObject *name);

#endif

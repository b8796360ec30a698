/* The uncommon parts of a call, kept out of the interpreter's loop. Each finds
 * the procedure on top of the stack, above its `count` arguments. */
#ifndef SCHEME_RUNTIME_CALLS_H
#define SCHEME_RUNTIME_CALLS_H

#include "examples/scheme/runtime/code.h"

/* The slots of a procedure that define-record-type makes. The detail is a
 * field's index, or for a constructor a vector of them. */
enum {
  RECORD_OPERATION,
  RECORD_PROCEDURE_NAME,
  RECORD_PROCEDURE_TYPE,
  RECORD_DETAIL,
  RECORD_PROCEDURE_SLOTS
};
typedef enum record_operation {
  CONSTRUCT,
  RECOGNIZE,
  ACCESS,
  MODIFY
} record_operation;

bool is_procedure(value v);

/* NULL for a procedure that has no name. */
const char *procedure_name(value procedure);

/* The primitive that is running, for its error messages. */
extern const primitive *current_primitive;

/* Calls what is not a closure, leaves the result in place of the call and
 * returns true. A primitive may instead lay out another call, as `apply` does:
 * then this returns false and sets `*count`. */
bool call_native(size_t *count);

/* For a primitive to return, once it has replaced its own arguments with
 * `count` others and a procedure. */
value call_again(size_t count);

/* Checks a closure's arguments, gathers the rest into a list if it takes one,
 * and returns how many there are now. */
size_t adapt_arguments(size_t count);

#endif

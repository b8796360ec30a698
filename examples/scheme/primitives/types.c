/* Telling values apart. */
#include "examples/scheme/primitives/primitives.h"
#include "examples/scheme/runtime/graph.h"

static value has_type(arguments args) {
  return boolean(is(args.at[0], (object_type)variant()));
}

static value is_constant(arguments args) {
  return boolean(args.at[0] == (value)variant());
}

static value boolean_p(arguments args) {
  return boolean(args.at[0] == TRUE || args.at[0] == FALSE);
}

static value char_p(arguments args) { return boolean(is_char(args.at[0])); }
static value number_p(arguments args) { return boolean(is_number(args.at[0])); }
static value fixnum_p(arguments args) { return boolean(is_fixnum(args.at[0])); }

static value list_p(arguments args) {
  return boolean(list_length(args.at[0]) >= 0);
}

static value procedure_p(arguments args) {
  return boolean(is_procedure(args.at[0]));
}

static value eq_p(arguments args) { return boolean(args.at[0] == args.at[1]); }

static value eqv_p(arguments args) {
  return boolean(is_eqv(args.at[0], args.at[1]));
}

static value equal_p(arguments args) {
  return boolean(is_equal(args.at[0], args.at[1]));
}

const primitive type_primitives[] = {
    {"pair?", has_type, 1, 1, TYPE_PAIR},
    {"symbol?", has_type, 1, 1, TYPE_SYMBOL},
    {"string?", has_type, 1, 1, TYPE_STRING},
    {"vector?", has_type, 1, 1, TYPE_VECTOR},
    {"bytevector?", has_type, 1, 1, TYPE_BYTEVECTOR},
    {"port?", has_type, 1, 1, TYPE_PORT},
    {"error-object?", has_type, 1, 1, TYPE_ERROR},
    {"not", is_constant, 1, 1, FALSE},
    {"null?", is_constant, 1, 1, NIL},
    {"eof-object?", is_constant, 1, 1, END_OF_FILE},
    {"boolean?", boolean_p, 1, 1, 0},
    {"char?", char_p, 1, 1, 0},
    {"number?", number_p, 1, 1, 0},
    {"exact-integer?", fixnum_p, 1, 1, 0},
    {"list?", list_p, 1, 1, 0},
    {"procedure?", procedure_p, 1, 1, 0},
    {"eq?", eq_p, 2, 2, 0},
    {"eqv?", eqv_p, 2, 2, 0},
    {"equal?", equal_p, 2, 2, 0},
    {0},
};

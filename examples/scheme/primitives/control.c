/* The parts from which library/control.scm builds continuations, multiple
 * values, exceptions and `eval`. */
#include "examples/scheme/compiler/compiler.h"
#include "examples/scheme/primitives/primitives.h"
#include "examples/scheme/runtime/graph.h"
#include "examples/scheme/runtime/ports.h"
#include "examples/scheme/runtime/reader.h"
#include "examples/scheme/runtime/stack.h"

static value apply(arguments args) {
  value procedure = args.at[0];
  value list = args.at[args.count - 1];
  size_t count = args.count - 2 + expect_list(list);
  stack.top -= args.count;
  for (size_t i = 1; i + 1 < args.count; i++) *stack.top++ = args.at[i];
  for (; list != NIL; list = cdr(list)) stack_push(car(list));
  stack_push(procedure);
  return call_again(count);
}

static value values(arguments args) {
  if (args.count == 1) return args.at[0];
  return make_object(TYPE_VALUES, args.at, args.count);
}

static value values_to_list(arguments args) {
  value result = args.at[0];
  return is(result, TYPE_VALUES) ? make_list(slots(result), length_of(result))
                                 : cons(result, NIL);
}

/* The continuation of the procedure that calls this. */
static value capture(arguments args) {
  (void)args;
  return stack_capture();
}

/* In tail position, returns a result to a captured continuation. */
static value resume(arguments args) {
  value result = args.at[1];
  stack_replace(args.at[0]);
  return result;
}

static value make_error(arguments args) {
  value contents[] = {fixnum(PLAIN_ERROR), args.at[0], args.at[1]};
  return make_object(TYPE_ERROR, contents, ERROR_SLOTS);
}

static value error_slot(arguments args) {
  return slots(expect(args.at[0], TYPE_ERROR))[variant()];
}

static value is_error_kind(arguments args) {
  return boolean(is(args.at[0], TYPE_ERROR) &&
                 slots(args.at[0])[ERROR_KIND] == fixnum(variant()));
}

static value unhandled(arguments args) { report_unhandled(args.at[0]); }

static value compile_datum(arguments args) {
  address_map marks = {0};
  bool is_circular = find_repeats(args.at[0], false, &marks);
  address_map_free(&marks);
  if (is_circular) fail("eval: the expression is circular");
  return compile(args.at[0], PROGRAM, false);
}

static value open_source_file(arguments args) {
  return open_source(expect_text(args.at[0]));
}

/* A thunk for the file's next form, or false at its end. */
static value compile_next(arguments args) {
  value form = read_datum(port_of(args.at[0]));
  return form == END_OF_FILE ? FALSE : compile(form, PROGRAM, true);
}

const primitive control_primitives[] = {
    {"apply", apply, 2, MANY, 0},
    {"values", values, 0, MANY, 0},
    {"%values->list", values_to_list, 1, 1, 0},
    {"%capture", capture, 0, 0, 0},
    {"%resume", resume, 2, 2, 0},
    {"%make-error", make_error, 2, 2, 0},
    {"error-object-message", error_slot, 1, 1, ERROR_MESSAGE},
    {"error-object-irritants", error_slot, 1, 1, ERROR_IRRITANTS},
    {"read-error?", is_error_kind, 1, 1, READ_ERROR},
    {"file-error?", is_error_kind, 1, 1, FILE_ERROR},
    {"%unhandled", unhandled, 1, 1, 0},
    {"%compile", compile_datum, 1, 1, 0},
    {"%open-source", open_source_file, 1, 1, 0},
    {"%compile-next", compile_next, 1, 1, 0},
    {0},
};

#include "examples/scheme/runtime/calls.h"

#include "examples/scheme/runtime/errors.h"
#include "examples/scheme/runtime/objects.h"
#include "examples/scheme/runtime/stack.h"
#include "examples/scheme/runtime/symbols.h"

const primitive *current_primitive;

static size_t next_count;

bool is_procedure(value v) {
  return is_primitive(v) || is(v, TYPE_CLOSURE) || is(v, TYPE_RECORD_PROCEDURE);
}

const char *procedure_name(value procedure) {
  if (is_primitive(procedure)) return as_primitive(procedure)->name;
  value name = is(procedure, TYPE_CLOSURE)
                   ? closure_code(procedure)->name
                   : slots(procedure)[RECORD_PROCEDURE_NAME];
  return name == FALSE ? NULL : symbol_name(name);
}

static _Noreturn void wrong_count(value procedure, size_t count, size_t fewest,
                                  size_t most) {
  const char *name = procedure_name(procedure);
  const char *bound = count < fewest ? "at least " : "at most ";
  size_t expected = count < fewest ? fewest : most;
  fail("%s: expected %s%zu argument%s, got %zu", name ? name : "lambda",
       fewest == most ? "" : bound, expected, expected == 1 ? "" : "s", count);
}

static void check_count(value procedure, size_t count, size_t fewest,
                        size_t most) {
  if (count < fewest || count > most) {
    wrong_count(procedure, count, fewest, most);
  }
}

static value construct_record(value descriptor, value indices, arguments args) {
  size_t length =
      RECORD_FIRST_FIELD + length_of(slots(descriptor)[RECORD_TYPE_FIELDS]);
  value record = allocate(record_type_number(descriptor), length);
  slots(record)[RECORD_DESCRIPTOR] = descriptor;
  for (size_t i = RECORD_FIRST_FIELD; i < length; i++) slots(record)[i] = FALSE;
  for (size_t i = 0; i < args.count; i++) {
    slots(record)[fixnum_value(slots(indices)[i])] = args.at[i];
  }
  return record;
}

static value call_record_procedure(value procedure, arguments args) {
  int64_t operation = fixnum_value(slots(procedure)[RECORD_OPERATION]);
  value descriptor = slots(procedure)[RECORD_PROCEDURE_TYPE];
  value detail = slots(procedure)[RECORD_DETAIL];
  size_t expected = operation == MODIFY ? 2 : 1;
  if (operation == CONSTRUCT) expected = length_of(detail);
  check_count(procedure, args.count, expected, expected);
  if (operation == CONSTRUCT) return construct_record(descriptor, detail, args);

  value record = args.at[0];
  bool matches =
      is_record(record) && slots(record)[RECORD_DESCRIPTOR] == descriptor;
  if (operation == RECOGNIZE) return boolean(matches);
  if (!matches) {
    fail_on(record, "%s: expected a record of type %s, got",
            procedure_name(procedure),
            record_name(record_type_number(descriptor)));
  }
  if (operation == ACCESS) return slots(record)[fixnum_value(detail)];
  slots(record)[fixnum_value(detail)] = args.at[1];
  return UNSPECIFIED;
}

bool call_native(size_t *count) {
  value procedure = *--stack.top;
  arguments args = {stack.top - *count, *count};
  value result;
  if (is_primitive(procedure)) {
    current_primitive = as_primitive(procedure);
    check_count(procedure, args.count, current_primitive->fewest,
                current_primitive->most);
    result = current_primitive->call(args);
  } else if (is(procedure, TYPE_RECORD_PROCEDURE)) {
    result = call_record_procedure(procedure, args);
  } else {
    fail_on(procedure, "not a procedure:");
  }
  if (result == CALL_AGAIN) {
    *count = next_count;
    return false;
  }
  stack.top -= args.count;
  *stack.top++ = result;
  return true;
}

value call_again(size_t count) {
  next_count = count;
  return CALL_AGAIN;
}

size_t adapt_arguments(size_t count) {
  value closure = *--stack.top;
  const code_object *code = closure_code(closure);
  check_count(closure, count, code->required,
              code->takes_rest ? MANY : code->required);
  stack.top -= count - code->required;
  stack_push(make_list(stack.top, count - code->required));
  stack_push(closure);
  return code->required + 1;
}

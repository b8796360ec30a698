#include "examples/scheme/primitives/primitives.h"

#include <string.h>

#include "examples/scheme/runtime/symbols.h"
#include "examples/scheme/runtime/text.h"

void define_primitives(void) {
  static const primitive *const tables[] = {
      control_primitives,  io_primitives,      list_primitives,
      number_primitives,   profile_primitives, record_primitives,
      sequence_primitives, string_primitives,  system_primitives,
      type_primitives};
  for (size_t i = 0; i < COUNT_OF(tables); i++) {
    for (const primitive *p = tables[i]; p->name; p++) {
      define_in_library(p->name, primitive_value(p));
    }
  }
}

void wrong_type(value given, const char *what) {
  fail_on(given, "%s: expected %s, got", current_primitive->name, what);
}

void wrong_object_type(value given, object_type type) {
  fail_on(given, "%s: expected %s %s, got", current_primitive->name,
          type == TYPE_ERROR ? "an" : "a", type_name(type));
}

size_t expect_between(value given, size_t least, size_t most) {
  if (!is_fixnum(given)) wrong_type(given, "an exact integer");
  size_t number = (size_t)fixnum_value(given);
  if (number < least || number > most) {
    fail_on(given, "%s: out of range:", current_primitive->name);
  }
  return number;
}

uint32_t expect_char(value given) {
  if (!is_char(given)) wrong_type(given, "a character");
  return char_code(given);
}

double expect_real(value given) {
  if (is_fixnum(given)) return (double)fixnum_value(given);
  if (!is(given, TYPE_FLONUM)) wrong_type(given, "a number");
  return flonum_value(given);
}

size_t expect_list(value given) {
  int64_t length = list_length(given);
  if (length < 0) wrong_type(given, "a list");
  return (size_t)length;
}

const char *expect_text(value given) {
  const text_buffer *text = string_to_utf8(expect(given, TYPE_STRING));
  if (strlen(text->items) != text->count) {
    wrong_type(given, "a string with no null character");
  }
  return text->items;
}

value compare_all(arguments args, int (*order)(value a, value b)) {
  bool holds = true;
  if (args.count == 1) order(args.at[0], args.at[0]); /* Checks its type. */
  for (size_t i = 1; i < args.count; i++) {
    if (!(order(args.at[i - 1], args.at[i]) & variant())) holds = false;
  }
  return boolean(holds);
}

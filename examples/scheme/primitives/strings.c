/* Characters, strings and symbols as text. See also sequences.c. */
#include <wctype.h>

#include "examples/scheme/primitives/primitives.h"
#include "examples/scheme/runtime/symbols.h"
#include "examples/scheme/runtime/text.h"

static value char_to_integer(arguments args) {
  return fixnum(expect_char(args.at[0]));
}

static value integer_to_char(arguments args) {
  if (!is_fixnum(args.at[0]) || !is_character_code(fixnum_value(args.at[0]))) {
    wrong_type(args.at[0], "a character's code");
  }
  return character((uint32_t)fixnum_value(args.at[0]));
}

enum { ALPHABETIC, NUMERIC, WHITESPACE, UPPER_CASE, LOWER_CASE };

static value classify(arguments args) {
  static int (*const tests[])(wint_t) = {iswalpha, iswdigit, iswspace, iswupper,
                                         iswlower};
  return boolean(tests[variant()](expect_char(args.at[0])));
}

static value change_case(arguments args) {
  uint32_t code = expect_char(args.at[0]);
  return character(variant() == UPPER_CASE ? towupper(code) : towlower(code));
}

static int order_chars(value a, value b) {
  uint32_t first = expect_char(a);
  uint32_t second = expect_char(b);
  return ORDER(first, second);
}

static int order_strings(value a, value b) {
  size_t a_length = length_of(expect(a, TYPE_STRING));
  size_t b_length = length_of(expect(b, TYPE_STRING));
  for (size_t i = 0; i < a_length && i < b_length; i++) {
    int order = ORDER(string_chars(a)[i], string_chars(b)[i]);
    if (order != SAME) return order;
  }
  return ORDER(a_length, b_length);
}

static value compare_chars(arguments args) {
  return compare_all(args, order_chars);
}

static value compare_strings(arguments args) {
  return compare_all(args, order_strings);
}

static value symbol_to_string(arguments args) {
  value name = expect(args.at[0], TYPE_SYMBOL);
  return string_from_utf8(symbol_name(name), symbol_length(name));
}

static value string_to_symbol(arguments args) {
  const text_buffer *text = string_to_utf8(expect(args.at[0], TYPE_STRING));
  return intern(text->items, text->count);
}

static value encode(arguments args) {
  const text_buffer *text = string_to_utf8(args.at[0]);
  return make_bytevector(text->items, text->count);
}

static value decode(arguments args) {
  value bytes = args.at[0];
  return string_from_utf8((char *)bytevector_bytes(bytes), length_of(bytes));
}

const primitive string_primitives[] = {
    {"char->integer", char_to_integer, 1, 1, 0},
    {"integer->char", integer_to_char, 1, 1, 0},
    {"char-alphabetic?", classify, 1, 1, ALPHABETIC},
    {"char-numeric?", classify, 1, 1, NUMERIC},
    {"char-whitespace?", classify, 1, 1, WHITESPACE},
    {"char-upper-case?", classify, 1, 1, UPPER_CASE},
    {"char-lower-case?", classify, 1, 1, LOWER_CASE},
    {"char-upcase", change_case, 1, 1, UPPER_CASE},
    {"char-downcase", change_case, 1, 1, LOWER_CASE},
    {"char=?", compare_chars, 1, MANY, SAME},
    {"char<?", compare_chars, 1, MANY, LESS},
    {"char>?", compare_chars, 1, MANY, GREATER},
    {"char<=?", compare_chars, 1, MANY, LESS | SAME},
    {"char>=?", compare_chars, 1, MANY, GREATER | SAME},
    {"string=?", compare_strings, 1, MANY, SAME},
    {"string<?", compare_strings, 1, MANY, LESS},
    {"string>?", compare_strings, 1, MANY, GREATER},
    {"string<=?", compare_strings, 1, MANY, LESS | SAME},
    {"string>=?", compare_strings, 1, MANY, GREATER | SAME},
    {"symbol->string", symbol_to_string, 1, 1, 0},
    {"string->symbol", string_to_symbol, 1, 1, 0},
    {"%string->utf8", encode, 1, 1, 0},
    {"%utf8->string", decode, 1, 1, 0},
    {0},
};

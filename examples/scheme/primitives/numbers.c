/* Arithmetic on fixnums and flonums. There are no other numbers: an exact
 * result that overflows is an error, and a fraction is a flonum. */
#include <math.h>
#include <string.h>

#include "examples/scheme/primitives/primitives.h"
#include "examples/scheme/runtime/numerals.h"
#include "examples/scheme/runtime/text.h"

static _Noreturn void overflow(void) {
  fail("%s: fixnum overflow", current_primitive->name);
}

static _Noreturn void division_by_zero(void) {
  fail("%s: division by zero", current_primitive->name);
}

static value checked(int64_t number) {
  if (!fits_fixnum(number)) overflow();
  return fixnum(number);
}

static int64_t product(int64_t a, int64_t b) {
  int64_t result;
  if (__builtin_mul_overflow(a, b, &result)) overflow();
  return result;
}

enum { ADD, SUBTRACT, MULTIPLY, DIVIDE };

static double combine_reals(double a, double b) {
  if (variant() == ADD) return a + b;
  if (variant() == SUBTRACT) return a - b;
  return variant() == MULTIPLY ? a * b : a / b;
}

static value combine_fixnums(int64_t a, int64_t b) {
  if (variant() == ADD) return checked(a + b);
  if (variant() == SUBTRACT) return checked(a - b);
  if (variant() == MULTIPLY) return checked(product(a, b));
  return a % b ? flonum((double)a / (double)b) : checked(a / b);
}

static value combine(value a, value b) {
  if (variant() == DIVIDE && b == fixnum(0)) division_by_zero();
  if (is_fixnum(a) && is_fixnum(b)) {
    return combine_fixnums(fixnum_value(a), fixnum_value(b));
  }
  double first = expect_real(a);
  return flonum(combine_reals(first, expect_real(b)));
}

static value arithmetic(arguments args) {
  value identity = fixnum(variant() == MULTIPLY || variant() == DIVIDE);
  if (args.count == 0) return identity;
  value result = args.at[0];
  if (args.count == 1) {
    bool negates_flonum = variant() == SUBTRACT && is(result, TYPE_FLONUM);
    return negates_flonum ? flonum(-flonum_value(result))
                          : combine(identity, result);
  }
  for (size_t i = 1; i < args.count; i++) result = combine(result, args.at[i]);
  return result;
}

/* A long double holds every fixnum exactly, which a double does not. */
static long double widen(value number) {
  return is_fixnum(number) ? (long double)fixnum_value(number)
                           : expect_real(number);
}

static int order_numbers(value a, value b) {
  if (is_fixnum(a) && is_fixnum(b)) return ORDER((int64_t)a, (int64_t)b);
  long double first = widen(a);
  long double second = widen(b);
  return isunordered(first, second) ? UNORDERED : ORDER(first, second);
}

static value compare(arguments args) {
  return compare_all(args, order_numbers);
}

static value compare_with_zero(arguments args) {
  return boolean(order_numbers(args.at[0], fixnum(0)) == variant());
}

static bool is_integer(value v) {
  if (!is(v, TYPE_FLONUM)) return is_fixnum(v);
  return isfinite(flonum_value(v)) && flonum_value(v) == trunc(flonum_value(v));
}

static value integer_p(arguments args) {
  return boolean(is_integer(args.at[0]));
}

static double expect_integer(value given) {
  if (!is_integer(given)) wrong_type(given, "an integer");
  return expect_real(given);
}

enum { QUOTIENT, REMAINDER, MODULO };

static value divide_fixnums(int64_t a, int64_t b) {
  if (variant() == QUOTIENT) return checked(a / b);
  int64_t rest = a % b;
  bool wraps = variant() == MODULO && rest != 0 && (rest < 0) != (b < 0);
  return fixnum(wraps ? rest + b : rest);
}

static value divide_integers(arguments args) {
  double a = expect_integer(args.at[0]);
  double b = expect_integer(args.at[1]);
  if (b == 0) division_by_zero();
  if (is_fixnum(args.at[0]) && is_fixnum(args.at[1])) {
    return divide_fixnums(fixnum_value(args.at[0]), fixnum_value(args.at[1]));
  }
  double rest = fmod(a, b);
  if (variant() == QUOTIENT) return flonum((a - rest) / b);
  bool wraps = variant() == MODULO && rest != 0 && (rest < 0) != (b < 0);
  return flonum(wraps ? rest + b : rest);
}

enum { FLOOR, CEILING, TRUNCATE, ROUND };

static value round_number(arguments args) {
  static double (*const roundings[])(double) = {floor, ceil, trunc, nearbyint};
  if (is_fixnum(args.at[0])) return args.at[0];
  return flonum(roundings[variant()](expect_real(args.at[0])));
}

enum { EXP, LOG, SIN, COS, TAN, ASIN, ACOS };

static value transcendental(arguments args) {
  static double (*const functions[])(double) = {exp, log,  sin, cos,
                                                tan, asin, acos};
  double result = functions[variant()](expect_real(args.at[0]));
  if (args.count == 2) result /= log(expect_real(args.at[1]));
  return flonum(result);
}

static value arctangent(arguments args) {
  double y = expect_real(args.at[0]);
  return flonum(atan2(y, args.count == 2 ? expect_real(args.at[1]) : 1));
}

static value square_root(arguments args) {
  double radicand = expect_real(args.at[0]);
  if (radicand < 0) wrong_type(args.at[0], "a number that is not negative");
  double root = sqrt(radicand);
  if (!is_fixnum(args.at[0])) return flonum(root);
  int64_t whole = llround(root);
  return whole * whole == fixnum_value(args.at[0]) ? fixnum(whole)
                                                   : flonum(root);
}

static value power(arguments args) {
  double real = expect_real(args.at[0]);
  double exponent = expect_real(args.at[1]);
  if (!is_fixnum(args.at[0]) || !is_fixnum(args.at[1]) || exponent < 0) {
    return flonum(pow(real, exponent));
  }
  int64_t base = fixnum_value(args.at[0]);
  int64_t result = 1;
  for (int64_t rest = fixnum_value(args.at[1]); rest > 0; rest /= 2) {
    if (rest % 2) result = product(result, base);
    if (rest > 1) base = product(base, base);
  }
  return checked(result);
}

static value exact_p(arguments args) {
  expect_real(args.at[0]);
  return boolean(is_fixnum(args.at[0]));
}

static value to_exact(arguments args) {
  if (is_fixnum(args.at[0])) return args.at[0];
  double real = expect_integer(args.at[0]);
  if (!is_fixnum_valued(real)) overflow();
  return fixnum((int64_t)real);
}

static value to_inexact(arguments args) {
  return flonum(expect_real(args.at[0]));
}

static int radix_of(arguments args) {
  return args.count == 2 ? (int)expect_between(args.at[1], 2, 36) : 10;
}

static value number_to_string(arguments args) {
  expect_real(args.at[0]);
  int radix = radix_of(args);
  if (radix != 10 && !is_fixnum(args.at[0])) {
    wrong_type(args.at[0], "an exact integer for this radix");
  }
  return make_string(format_number(args.at[0], radix).text);
}

static value string_to_number(arguments args) {
  int radix = radix_of(args);
  const text_buffer *text = string_to_utf8(expect(args.at[0], TYPE_STRING));
  if (memchr(text->items, 0, text->count)) return FALSE;
  value number;
  numeral_status status = parse_numeral(text->items, radix, &number);
  if (status == NUMERAL_UNREPRESENTABLE) overflow();
  return status == NUMERAL_PARSED ? number : FALSE;
}

const primitive number_primitives[] = {
    {"+", arithmetic, 0, MANY, ADD},
    {"-", arithmetic, 1, MANY, SUBTRACT},
    {"*", arithmetic, 0, MANY, MULTIPLY},
    {"/", arithmetic, 1, MANY, DIVIDE},
    {"=", compare, 1, MANY, SAME},
    {"<", compare, 1, MANY, LESS},
    {">", compare, 1, MANY, GREATER},
    {"<=", compare, 1, MANY, LESS | SAME},
    {">=", compare, 1, MANY, GREATER | SAME},
    {"zero?", compare_with_zero, 1, 1, SAME},
    {"positive?", compare_with_zero, 1, 1, GREATER},
    {"negative?", compare_with_zero, 1, 1, LESS},
    {"integer?", integer_p, 1, 1, 0},
    {"quotient", divide_integers, 2, 2, QUOTIENT},
    {"remainder", divide_integers, 2, 2, REMAINDER},
    {"modulo", divide_integers, 2, 2, MODULO},
    {"floor", round_number, 1, 1, FLOOR},
    {"ceiling", round_number, 1, 1, CEILING},
    {"truncate", round_number, 1, 1, TRUNCATE},
    {"round", round_number, 1, 1, ROUND},
    {"exp", transcendental, 1, 1, EXP},
    {"log", transcendental, 1, 2, LOG},
    {"sin", transcendental, 1, 1, SIN},
    {"cos", transcendental, 1, 1, COS},
    {"tan", transcendental, 1, 1, TAN},
    {"asin", transcendental, 1, 1, ASIN},
    {"acos", transcendental, 1, 1, ACOS},
    {"atan", arctangent, 1, 2, 0},
    {"sqrt", square_root, 1, 1, 0},
    {"expt", power, 2, 2, 0},
    {"exact?", exact_p, 1, 1, 0},
    {"exact", to_exact, 1, 1, 0},
    {"inexact", to_inexact, 1, 1, 0},
    {"number->string", number_to_string, 1, 2, 0},
    {"string->number", string_to_number, 1, 2, 0},
    {0},
};

#include "examples/scheme/runtime/numerals.h"

#include <ctype.h>
#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "examples/scheme/runtime/objects.h"

static const char digit_names[] = "0123456789abcdefghijklmnopqrstuvwxyz";

static const char *skip_sign(const char *text) {
  return text + (*text == '+' || *text == '-');
}

static const char *skip_digits(const char *text, int radix) {
  while (memchr(digit_names, tolower((uint8_t)*text), (size_t)radix)) text++;
  return text;
}

/* Whether it is digits with a point or an exponent, which strtod can take. */
static bool is_decimal(const char *text) {
  const char *start = skip_sign(text);
  const char *at = skip_digits(start, 10);
  bool has_point = *at == '.';
  if (has_point) at = skip_digits(at + 1, 10);
  if (at - start == has_point) return false;
  if (*at != 'e' && *at != 'E') return !*at;
  const char *exponent = skip_sign(at + 1);
  at = skip_digits(exponent, 10);
  return at > exponent && !*at;
}

static bool is_special(const char *text) {
  const char *name = skip_sign(text);
  return name > text &&
         (strcasecmp(name, "inf.0") == 0 || strcasecmp(name, "nan.0") == 0);
}

/* An integer, or a ratio, which means what `/` makes of it. */
static numeral_status parse_exact(const char *text, int radix, value *number) {
  const char *end = skip_digits(skip_sign(text), radix);
  if (end == skip_sign(text)) return NOT_A_NUMERAL;
  if (*end && (*end != '/' || *skip_digits(end + 1, radix))) {
    return NOT_A_NUMERAL;
  }
  int64_t top = strtoll(text, NULL, radix);
  int64_t bottom = *end ? strtoll(end + 1, NULL, radix) : 1;
  if (bottom == 0) return NOT_A_NUMERAL;
  if (!fits_fixnum(top) || !fits_fixnum(bottom)) return NUMERAL_UNREPRESENTABLE;
  *number = top % bottom ? flonum((double)top / (double)bottom)
                         : fixnum(top / bottom);
  return NUMERAL_PARSED;
}

static numeral_status parse_plain(const char *text, int radix, value *number) {
  numeral_status status = parse_exact(text, radix, number);
  if (status != NOT_A_NUMERAL) return status;
  if (!is_special(text) && (radix != 10 || !is_decimal(text))) return status;
  *number = flonum(strtod(text, NULL));
  return NUMERAL_PARSED;
}

static numeral_status set_exactness(int prefix, value *number) {
  if (prefix == 'i' && is_fixnum(*number)) {
    *number = flonum((double)fixnum_value(*number));
  } else if (prefix == 'e' && !is_fixnum(*number)) {
    double real = flonum_value(*number);
    if (!is_fixnum_valued(real)) return NUMERAL_UNREPRESENTABLE;
    *number = fixnum((int64_t)real);
  }
  return NUMERAL_PARSED;
}

numeral_status parse_numeral(const char *text, int radix, value *number) {
  int exactness = 0;
  for (; *text == '#'; text += 2) {
    int prefix = tolower((uint8_t)text[1]);
    if (prefix == 'e' || prefix == 'i') {
      exactness = prefix;
    } else if (prefix && strchr("bodx", prefix)) {
      radix = prefix == 'b' ? 2 : prefix == 'o' ? 8 : prefix == 'd' ? 10 : 16;
    } else {
      return NOT_A_NUMERAL;
    }
  }
  numeral_status status = parse_plain(text, radix, number);
  return status == NUMERAL_PARSED ? set_exactness(exactness, number) : status;
}

static numeral format_integer(int64_t integer, int radix) {
  numeral out = {{0}};
  size_t at = integer < 0;
  if (integer < 0) out.text[0] = '-';
  int64_t rest = llabs(integer);
  for (int64_t higher = rest / radix; higher > 0; higher /= radix) at++;
  do {
    out.text[at--] = digit_names[rest % radix];
    rest /= radix;
  } while (rest > 0);
  return out;
}

/* Writes the shortest exact form as d.ddde+XX; returns how many digits follow
 * the point. */
static int format_scientific(numeral *out, double real) {
  for (int decimals = 0;; decimals++) {
    snprintf(out->text, sizeof out->text, "%.*e", decimals, real);
    if (decimals == DBL_DECIMAL_DIG - 1 || strtod(out->text, NULL) == real) {
      return decimals;
    }
  }
}

static numeral format_real(double real) {
  if (isnan(real)) return (numeral){"+nan.0"};
  if (isinf(real)) return real > 0 ? (numeral){"+inf.0"} : (numeral){"-inf.0"};
  numeral out;
  int decimals = format_scientific(&out, real);
  char *mark = strchr(out.text, 'e');
  int exponent = (int)strtol(mark + 1, NULL, 10);
  int padding = exponent - decimals;
  if (exponent < -3 || (exponent >= 7 && padding > 3)) {
    snprintf(mark, sizeof ".0e-324", "%se%d", decimals ? "" : ".0", exponent);
  } else {
    int shown = decimals > exponent ? decimals - exponent : 1;
    snprintf(out.text, sizeof out.text, "%.*f", shown, real);
  }
  return out;
}

numeral format_number(value number, int radix) {
  return is_fixnum(number) ? format_integer(fixnum_value(number), radix)
                           : format_real(flonum_value(number));
}

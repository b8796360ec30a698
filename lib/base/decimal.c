#include "lib/base/decimal.h"

static unsigned digit_value(char character) {
  return (unsigned)(character - '0');
}

bool hcen_scale_decimal(const char *text, size_t length, uint64_t scale,
                        uint64_t *value) {
  uint64_t whole = 0;
  size_t point = 0;
  for (; point < length && digit_value(text[point]) <= 9; point++) {
    if (whole > (UINT64_MAX - digit_value(text[point])) / 10) return false;
    whole = whole * 10 + digit_value(text[point]);
  }
  bool has_point = point < length;
  if (length == has_point) return false;
  if (has_point && text[point] != '.' && text[point] != ',') return false;

  /* From the last digit up, in halves, so that it can be rounded. */
  uint64_t halves = 0;
  for (size_t place = length - 1; place > point; place--) {
    if (digit_value(text[place]) > 9) return false;
    halves = (halves + 2 * scale * digit_value(text[place])) / 10;
  }
  uint64_t fraction = (halves + 1) / 2;
  if (whole > (UINT64_MAX - fraction) / scale) return false;
  *value = whole * scale + fraction;
  return true;
}

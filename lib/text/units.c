#include "lib/text/units.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "lib/base/decimal.h"

#define SECOND UINT64_C(1000000000)
#define KIB UINT64_C(1024)

enum { MOST_DIGITS = 20, FRACTION_DIGITS = 9 };

/* Lists of these end with a NULL name. */
typedef struct scale {
  const char *name;
  uint64_t size;
} scale;

/* Three significant digits, in the largest unit that the value reaches. */
static hcen_figure format_scaled(uint64_t value, const scale *unit) {
  while (unit[1].name && value >= unit[1].size) unit++;
  double scaled = (double)value / (double)unit->size;
  int decimals = unit->size == 1 || scaled >= 99.95 ? 0
                 : scaled >= 9.995                  ? 1
                                                    : 2;
  hcen_figure figure;
  snprintf(figure.text, sizeof figure.text, "%.*f %s", decimals, scaled,
           unit->name);
  return figure;
}

hcen_figure hcen_format_bytes(uint64_t bytes) {
  static const scale units[] = {{"B", 1},           {"KiB", KIB},
                                {"MiB", KIB << 10}, {"GiB", KIB << 20},
                                {"TiB", KIB << 30}, {"PiB", KIB << 40},
                                {"EiB", KIB << 50}, {NULL, 0}};
  return format_scaled(bytes, units);
}

hcen_figure hcen_format_duration(uint64_t nanoseconds) {
  static const scale units[] = {
      {"ns", 1}, {"us", 1000}, {"ms", 1000000}, {"s", SECOND}, {NULL, 0}};
  return format_scaled(nanoseconds, units);
}

hcen_figure hcen_format_time(uint64_t nanoseconds) {
  hcen_figure figure;
  snprintf(figure.text, sizeof figure.text, "%.3f s",
           (double)nanoseconds / (double)SECOND);
  return figure;
}

hcen_figure hcen_format_count(uint64_t count) {
  char digits[MOST_DIGITS + 1];
  int length = snprintf(digits, sizeof digits, "%" PRIu64, count);
  hcen_figure figure = {""};
  char *at = figure.text;
  for (int i = 0; i < length; i++) {
    if (i > 0 && (length - i) % 3 == 0) *at++ = ',';
    *at++ = digits[i];
  }
  return figure;
}

hcen_figure hcen_format_share(uint64_t part, uint64_t whole) {
  double percent = whole ? 100 * (double)part / (double)whole : 0;
  hcen_figure figure = {"<0.1%"};
  if (percent == 0 || percent >= 0.05) {
    snprintf(figure.text, sizeof figure.text, "%.1f%%", percent);
  }
  return figure;
}

hcen_figure hcen_format_value(uint64_t value, const char *unit) {
  if (strcmp(unit, "bytes") == 0) return hcen_format_bytes(value);
  if (strcmp(unit, "nanoseconds") == 0) return hcen_format_duration(value);
  return hcen_format_count(value);
}

hcen_figure hcen_format_change(uint64_t before, uint64_t after,
                               const char *unit) {
  uint64_t size = after > before ? after - before : before - after;
  const char *sign = after > before ? "+" : size ? "-" : "";
  hcen_figure figure;
  snprintf(figure.text, sizeof figure.text, "%s%.30s", sign,
           hcen_format_value(size, unit).text);
  return figure;
}

const char *hcen_plural(uint64_t count) { return count == 1 ? "" : "s"; }

/* Exports call this for every value, and printf is several times slower. */
static void append_digits(hcen_buffer *out, uint64_t value, size_t at_least) {
  char digits[MOST_DIGITS];
  size_t count = 0;
  for (; value || count < at_least; value /= 10) {
    digits[MOST_DIGITS - ++count] = (char)('0' + value % 10);
  }
  hcen_buffer_append(out, digits + MOST_DIGITS - count, count);
}

void hcen_append_decimal(hcen_buffer *out, uint64_t value) {
  append_digits(out, value, 1);
}

void hcen_append_seconds(hcen_buffer *out, uint64_t nanoseconds) {
  uint64_t fraction = nanoseconds % SECOND;
  size_t digits = FRACTION_DIGITS;
  for (; digits > 1 && fraction % 10 == 0; digits--) fraction /= 10;
  append_digits(out, nanoseconds / SECOND, 1);
  hcen_buffer_append(out, ".", 1);
  append_digits(out, fraction, digits);
}

static bool parse_scaled(const char *text, const scale *unit, uint64_t *value) {
  size_t length = strspn(text, "0123456789.");
  const char *suffix = text + length + (text[length] == ' ');
  while (unit->name && strcasecmp(suffix, unit->name) != 0) unit++;
  return unit->name && hcen_scale_decimal(text, length, unit->size, value);
}

bool hcen_parse_count(const char *text, uint64_t *count) {
  size_t length = strspn(text, "0123456789");
  return !text[length] && hcen_scale_decimal(text, length, 1, count);
}

bool hcen_parse_bytes(const char *text, uint64_t *bytes) {
  static const scale units[] = {
      {"", 1},           {"B", 1},           {"K", KIB},
      {"KB", KIB},       {"KiB", KIB},       {"M", KIB << 10},
      {"MB", KIB << 10}, {"MiB", KIB << 10}, {"G", KIB << 20},
      {"GB", KIB << 20}, {"GiB", KIB << 20}, {"T", KIB << 30},
      {"TB", KIB << 30}, {"TiB", KIB << 30}, {NULL, 0}};
  return parse_scaled(text, units, bytes);
}

bool hcen_parse_duration(const char *text, uint64_t *nanoseconds) {
  static const scale units[] = {
      {"", SECOND},  {"ns", 1},          {"us", 1000},         {"ms", 1000000},
      {"s", SECOND}, {"m", 60 * SECOND}, {"h", 3600 * SECOND}, {NULL, 0}};
  return parse_scaled(text, units, nanoseconds);
}

bool hcen_parse_percent(const char *text, uint64_t *parts_per_million) {
  static const scale units[] = {{"%", 10000}, {NULL, 0}};
  return parse_scaled(text, units, parts_per_million);
}

#include "lib/text/utf8.h"

#include <locale.h>
#include <wchar.h>

size_t hcen_utf8_decode(const char *text, uint32_t *character) {
  static const uint32_t smallest_of_length[] = {0, 0, 0x80, 0x800, 0x10000};
  const unsigned char *bytes = (const unsigned char *)text;
  *character = bytes[0];
  if (bytes[0] < 0x80) return 1;
  if (bytes[0] < 0xc0 || bytes[0] > 0xf4) return 0;
  size_t length = bytes[0] < 0xe0 ? 2 : bytes[0] < 0xf0 ? 3 : 4;
  uint32_t value = bytes[0] & (0x7fU >> length);
  for (size_t i = 1; i < length; i++) {
    if ((bytes[i] & 0xc0) != 0x80) return 0;
    value = value << 6 | (bytes[i] & 0x3f);
  }
  bool surrogate = value >= 0xd800 && value <= 0xdfff;
  if (value < smallest_of_length[length] || value > 0x10ffff || surrogate) {
    return 0;
  }
  *character = value;
  return length;
}

bool hcen_is_control(uint32_t character) {
  return character < 0x20 || (character >= 0x7f && character <= 0x9f) ||
         (character >= 0x2028 && character <= 0x202e) ||
         (character >= 0x2066 && character <= 0x2069);
}

/* Asks the C library in a UTF-8 locale of our own, since the user's may be
 * "C". Without one, every character counts as one cell. */
static size_t character_width(uint32_t character) {
  static _Thread_local locale_t utf8;
  if (character < 0x80) return 1;
  if (!utf8) utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
  if (!utf8) return 1;
  locale_t previous = uselocale(utf8);
  int width = wcwidth((wchar_t)character);
  uselocale(previous);
  return width < 0 ? 1 : (size_t)width;
}

/* Advances over as many characters as fit in `limit` cells. */
static size_t advance(const char **text, size_t limit) {
  size_t width = 0;
  while (**text) {
    uint32_t character;
    size_t length = hcen_utf8_decode(*text, &character);
    size_t cells = length ? character_width(character) : 1;
    if (cells > limit - width) break;
    width += cells;
    *text += length ? length : 1;
  }
  return width;
}

size_t hcen_display_width(const char *text) { return advance(&text, SIZE_MAX); }

size_t hcen_bytes_in_width(const char *text, size_t width) {
  const char *end = text;
  advance(&end, width);
  return (size_t)(end - text);
}

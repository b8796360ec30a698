#include "lib/text/utf8.h"

#include <unicode/uchar.h>
#include <unicode/utf8.h>

size_t hcen_utf8_decode(const char *text, uint32_t *character) {
  int32_t length = 0;
  UChar32 code;
  U8_NEXT((const uint8_t *)text, length, -1, code);
  *character = code < 0 ? (uint8_t)*text : (uint32_t)code;
  return code < 0 ? 0 : (size_t)length;
}

bool hcen_is_control(uint32_t character) {
  return character < 0x20 || (character >= 0x7f && character <= 0x9f) ||
         (character >= 0x2028 && character <= 0x202e) ||
         (character >= 0x2066 && character <= 0x2069);
}

static size_t character_width(uint32_t character) {
  UChar32 code = (UChar32)character;
  if (code < 0x80) return 1;
  if (U_GET_GC_MASK(code) & (U_GC_MN_MASK | U_GC_ME_MASK | U_GC_CF_MASK)) {
    return 0;
  }
  int32_t width = u_getIntPropertyValue(code, UCHAR_EAST_ASIAN_WIDTH);
  return width == U_EA_WIDE || width == U_EA_FULLWIDTH ? 2 : 1;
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

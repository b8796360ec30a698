/* Characters, and text in UTF-8. */
#ifndef SCHEME_RUNTIME_TEXT_H
#define SCHEME_RUNTIME_TEXT_H

#include "examples/scheme/runtime/memory.h"

enum { UTF8_LONGEST = 4 };

static inline bool is_character_code(int64_t code) {
  return code >= 0 && code <= 0x10ffff && (code < 0xd800 || code > 0xdfff);
}

/* How many bytes the character that begins with `first` should have. */
size_t utf8_length(uint8_t first);

/* Decodes the character at `*at` and steps over it. Bad bytes give U+FFFD. */
uint32_t utf8_decode(const char *bytes, size_t length, size_t *at);

/* Returns how many bytes it wrote. */
size_t utf8_encode(uint32_t code, char bytes[UTF8_LONGEST]);

/* After any of the calls below, a zero follows the bytes. */
typedef ARRAY(char) text_buffer;

void text_clear(text_buffer *text);
void text_add(text_buffer *text, const char *bytes, size_t length);
void text_add_char(text_buffer *text, uint32_t code);

/* A Scheme string as UTF-8, valid until the next call. */
const text_buffer *string_to_utf8(value string);

/* The name that follows #\ for this character, such as "space", or NULL. */
const char *character_name(uint32_t code);
bool named_character(const char *name, uint32_t *code);

/* The letter that follows a backslash for this character, and the reverse.
 * Both give zero if there is none. */
uint32_t escape_letter(uint32_t code);
uint32_t escaped_character(uint32_t letter);

#endif

#include "examples/scheme/runtime/text.h"

#include <string.h>

#include "examples/scheme/runtime/objects.h"

enum { REPLACEMENT_CHARACTER = 0xfffd };

size_t utf8_length(uint8_t first) {
  if (first < 0xc2 || first > 0xf4) return 1;
  return first < 0xe0 ? 2 : first < 0xf0 ? 3 : 4;
}

static size_t encoded_length(uint32_t code) {
  return code < 0x80 ? 1 : code < 0x800 ? 2 : code < 0x10000 ? 3 : 4;
}

uint32_t utf8_decode(const char *bytes, size_t length, size_t *at) {
  uint8_t first = (uint8_t)bytes[(*at)++];
  size_t count = utf8_length(first);
  if (count == 1) return first < 0x80 ? first : REPLACEMENT_CHARACTER;
  uint32_t code = first & (0x7fU >> count);
  for (size_t i = 1; i < count; i++) {
    if (*at == length || (bytes[*at] & 0xc0) != 0x80) {
      return REPLACEMENT_CHARACTER;
    }
    code = code << 6 | (bytes[(*at)++] & 0x3f);
  }
  bool valid = is_character_code(code) && encoded_length(code) == count;
  return valid ? code : REPLACEMENT_CHARACTER;
}

size_t utf8_encode(uint32_t code, char bytes[UTF8_LONGEST]) {
  static const uint8_t first_bits[] = {0, 0, 0xc0, 0xe0, 0xf0};
  size_t count = encoded_length(code);
  for (size_t i = count - 1; i > 0; i--, code >>= 6) {
    bytes[i] = (char)(0x80 | (code & 0x3f));
  }
  bytes[0] = (char)(first_bits[count] | code);
  return count;
}

void text_add(text_buffer *text, const char *bytes, size_t length) {
  text->items =
      reserve(text->items, &text->capacity, text->count + length + 1, 1);
  memcpy(text->items + text->count, bytes, length);
  text->count += length;
  text->items[text->count] = '\0';
}

void text_clear(text_buffer *text) {
  text->count = 0;
  text_add(text, "", 0);
}

void text_add_char(text_buffer *text, uint32_t code) {
  char bytes[UTF8_LONGEST];
  text_add(text, bytes, utf8_encode(code, bytes));
}

const text_buffer *string_to_utf8(value string) {
  static text_buffer text;
  text_clear(&text);
  for (size_t i = 0; i < length_of(string); i++) {
    text_add_char(&text, string_chars(string)[i]);
  }
  return &text;
}

static const struct {
  const char *name;
  uint32_t code;
  uint32_t letter;
} special_characters[] = {
    {"null", 0, 0},     {"alarm", '\a', 'a'},   {"backspace", '\b', 'b'},
    {"tab", '\t', 't'}, {"newline", '\n', 'n'}, {"return", '\r', 'r'},
    {"escape", 27, 0},  {"space", ' ', 0},      {"delete", 127, 0},
    {"nul", 0, 0},      {"linefeed", '\n', 0},
};

const char *character_name(uint32_t code) {
  for (size_t i = 0; i < COUNT_OF(special_characters); i++) {
    if (special_characters[i].code == code) return special_characters[i].name;
  }
  return NULL;
}

bool named_character(const char *name, uint32_t *code) {
  for (size_t i = 0; i < COUNT_OF(special_characters); i++) {
    *code = special_characters[i].code;
    if (strcmp(special_characters[i].name, name) == 0) return true;
  }
  return false;
}

uint32_t escape_letter(uint32_t code) {
  for (size_t i = 0; i < COUNT_OF(special_characters); i++) {
    if (special_characters[i].code == code) return special_characters[i].letter;
  }
  return 0;
}

uint32_t escaped_character(uint32_t letter) {
  for (size_t i = 0; letter && i < COUNT_OF(special_characters); i++) {
    if (special_characters[i].letter == letter) {
      return special_characters[i].code;
    }
  }
  return 0;
}

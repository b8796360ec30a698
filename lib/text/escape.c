#include "lib/text/escape.h"

#include "lib/text/utf8.h"

static bool is_hex_digit(char byte) {
  return (byte >= '0' && byte <= '9') || (byte >= 'a' && byte <= 'f');
}

size_t hcen_next_character(const char *text, uint32_t *character) {
  size_t length = hcen_utf8_decode(text, character);
  bool reads_as_escape = text[0] == '\\' && text[1] == 'x' &&
                         is_hex_digit(text[2]) && is_hex_digit(text[3]);
  return reads_as_escape ? 0 : length;
}

/* How many bytes at the start of `text` need no escape. */
static size_t plain_length(const char *text, bool allow_controls) {
  size_t plain = 0;
  while (text[plain]) {
    uint32_t character;
    size_t length = hcen_next_character(text + plain, &character);
    if (!length || (!allow_controls && hcen_is_control(character))) break;
    plain += length;
  }
  return plain;
}

static void append(hcen_buffer *out, const char *text, bool allow_controls) {
  while (*text) {
    size_t plain = plain_length(text, allow_controls);
    hcen_buffer_append(out, text, plain);
    text += plain;
    if (*text) hcen_buffer_printf(out, "\\x%02x", (unsigned char)*text++);
  }
}

void hcen_append_escaped(hcen_buffer *out, const char *text) {
  append(out, text, false);
}

void hcen_append_valid_utf8(hcen_buffer *out, const char *text) {
  append(out, text, true);
}

void hcen_print_escaped(FILE *out, const char *text) {
  while (*text) {
    size_t plain = plain_length(text, false);
    fwrite(text, 1, plain, out);
    text += plain;
    if (*text) fprintf(out, "\\x%02x", (unsigned char)*text++);
  }
}

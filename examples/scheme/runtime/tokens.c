#include "examples/scheme/runtime/tokens.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "examples/scheme/runtime/numerals.h"
#include "examples/scheme/runtime/objects.h"
#include "examples/scheme/runtime/symbols.h"

enum { BYTE_ORDER_MARK = 0xfeff };

/* The text of the token being read. */
static text_buffer spelling;

void fail_reading(site_info place, const char *format, ...) {
  char message[200];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(message, sizeof message, format, arguments);
  va_end(arguments);
  if (!place.file)
    fail_as(READ_ERROR, "read: line %u: %s", place.line, message);
  current_site = site_add(place);
  fail_as(READ_ERROR, "%s", message);
}

static bool is_one_of(int32_t code, const char *choices) {
  return code > 0 && code < 0x80 && strchr(choices, code);
}

static bool is_space(int32_t code) {
  return is_one_of(code, " \t\n\r\f\v") || code == BYTE_ORDER_MARK;
}

static bool is_delimiter(int32_t code) {
  return code < ' ' || is_space(code) || is_one_of(code, "()[]\";|");
}

static bool accept(port_state *port, int32_t code) {
  return port_peek_char(port) == code && port_read_char(port) == code;
}

static void skip_line(port_state *port) {
  while (port_peek_char(port) != EOF && port_read_char(port) != '\n') continue;
}

static void skip_blanks(port_state *port) {
  while (accept(port, ' ') || accept(port, '\t')) continue;
}

static void skip_block_comment(port_state *port, site_info place) {
  for (size_t depth = 1; depth > 0;) {
    int32_t code = port_read_char(port);
    if (code == EOF) fail_reading(place, "this comment is never closed");
    if (code == '#' && accept(port, '|')) depth++;
    if (code == '|' && accept(port, '#')) depth--;
  }
}

/* Spells `first`, and what follows it up to a delimiter. */
static const char *read_word(port_state *port, int32_t first) {
  text_clear(&spelling);
  text_add_char(&spelling, (uint32_t)first);
  while (!is_delimiter(port_peek_char(port))) {
    text_add_char(&spelling, (uint32_t)port_read_char(port));
  }
  return spelling.items;
}

static bool parse_character_code(const char *digits, uint32_t *code) {
  if (!*digits || digits[strspn(digits, "0123456789abcdefABCDEF")])
    return false;
  int64_t number = strtoll(digits, NULL, 16);
  *code = (uint32_t)number;
  return is_character_code(number);
}

static uint32_t read_hex_escape(port_state *port, site_info place) {
  char digits[16] = {0};
  for (size_t i = 0; i + 1 < sizeof digits; i++) {
    if (!is_one_of(port_peek_char(port), "0123456789abcdefABCDEF")) break;
    digits[i] = (char)port_read_char(port);
  }
  uint32_t code;
  if (!accept(port, ';') || !parse_character_code(digits, &code)) {
    fail_reading(place, "a \\x escape needs a character code and a semicolon");
  }
  return code;
}

static void read_escape(port_state *port, site_info place) {
  place.line = port->line;
  if (is_space(port_peek_char(port))) {
    skip_blanks(port);
    accept(port, '\r');
    if (!accept(port, '\n')) fail_reading(place, "a space follows a backslash");
    skip_blanks(port);
    return;
  }
  int32_t letter = port_read_char(port);
  uint32_t code = escaped_character((uint32_t)letter);
  if (is_one_of(letter, "\\\"|'")) {
    code = (uint32_t)letter;
  } else if (letter == 'x') {
    code = read_hex_escape(port, place);
  } else if (!code) {
    fail_reading(place, "unknown escape after a backslash");
  }
  text_add_char(&spelling, code);
}

/* Spells a string, or a symbol between bars. */
static void read_quoted(port_state *port, int32_t quote, site_info place) {
  text_clear(&spelling);
  for (int32_t code; (code = port_read_char(port)) != quote;) {
    if (code == EOF) fail_reading(place, "this %c is never closed", quote);
    if (code == '\\') {
      read_escape(port, place);
    } else {
      text_add_char(&spelling, (uint32_t)code);
    }
  }
}

static value read_character(port_state *port, site_info place) {
  int32_t first = port_read_char(port);
  if (first == EOF) fail_reading(place, "a character is missing after #\\");
  if (is_delimiter(first) || is_delimiter(port_peek_char(port))) {
    return character((uint32_t)first);
  }
  const char *name = read_word(port, first);
  uint32_t code;
  if (!named_character(name, &code) &&
      !(first == 'x' && parse_character_code(name + 1, &code))) {
    fail_reading(place, "unknown character: #\\%s", name);
  }
  return character(code);
}

static value parse_word(const char *word, site_info place) {
  value number;
  numeral_status status = parse_numeral(word, 10, &number);
  if (status == NUMERAL_PARSED) return number;
  if (status == NUMERAL_UNREPRESENTABLE) {
    fail_reading(place, "not in the range of fixnums: %s", word);
  }
  if (*word != '#') return symbol(word);
  if (strcmp(word, "#t") == 0 || strcmp(word, "#true") == 0) return TRUE;
  if (strcmp(word, "#f") == 0 || strcmp(word, "#false") == 0) return FALSE;
  fail_reading(place, "unknown syntax: %s", word);
}

static token read_word_token(port_state *port, int32_t first, site_info place) {
  if (is_delimiter(first)) {
    fail_reading(place, "unexpected control character %d", first);
  }
  const char *word = read_word(port, first);
  if (strcmp(word, ".") == 0) return (token){TOKEN_DOT, NIL, place};
  if (strcmp(word, "#u8") == 0 && accept(port, '(')) {
    return (token){TOKEN_BYTEVECTOR, character(')'), place};
  }
  return (token){TOKEN_ATOM, parse_word(word, place), place};
}

static token read_hash_token(port_state *port, site_info place) {
  if (accept(port, '(')) return (token){TOKEN_VECTOR, character(')'), place};
  if (accept(port, ';')) return (token){TOKEN_COMMENT, NIL, place};
  if (accept(port, '\\')) {
    return (token){TOKEN_ATOM, read_character(port, place), place};
  }
  return read_word_token(port, '#', place);
}

static token read_token(port_state *port, int32_t first, site_info place) {
  switch (first) {
    case EOF:
      return (token){TOKEN_END, END_OF_FILE, place};
    case '(':
    case '[':
      return (token){TOKEN_LIST, character(first == '(' ? ')' : ']'), place};
    case ')':
    case ']':
      return (token){TOKEN_CLOSE, character((uint32_t)first), place};
    case '\'':
      return (token){TOKEN_PREFIX, symbol("quote"), place};
    case '`':
      return (token){TOKEN_PREFIX, symbol("quasiquote"), place};
    case ',': {
      const char *name = accept(port, '@') ? "unquote-splicing" : "unquote";
      return (token){TOKEN_PREFIX, symbol(name), place};
    }
    case '"':
      read_quoted(port, first, place);
      return (token){TOKEN_ATOM,
                     string_from_utf8(spelling.items, spelling.count), place};
    case '|':
      read_quoted(port, first, place);
      return (token){TOKEN_ATOM, intern(spelling.items, spelling.count), place};
    case '#':
      return read_hash_token(port, place);
    default:
      return read_word_token(port, first, place);
  }
}

token next_token(port_state *port) {
  for (;;) {
    site_info place = {.file = port->source,
                       .start = (uint32_t)port->position,
                       .line = port->line,
                       .column = port->column};
    int32_t first = port_read_char(port);
    if (first == ';' || (first == '#' && accept(port, '!'))) {
      skip_line(port);
    } else if (first == '#' && accept(port, '|')) {
      skip_block_comment(port, place);
    } else if (!is_space(first)) {
      token read = read_token(port, first, place);
      read.place.end = (uint32_t)port->position;
      if (port->source && read.kind == TOKEN_ATOM &&
          is(read.datum, TYPE_SYMBOL)) {
        library_global(read.datum)->is_in_source = true;
      }
      return read;
    }
  }
}

bool is_plain_symbol(const char *name, size_t length) {
  for (size_t i = 0; i < length; i++) {
    if (is_delimiter((uint8_t)name[i])) return false;
  }
  value number;
  return length > 0 && !is_one_of(*name, "#'`,") && strcmp(name, ".") != 0 &&
         parse_numeral(name, 10, &number) == NOT_A_NUMERAL;
}

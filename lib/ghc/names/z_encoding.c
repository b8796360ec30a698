/* The encoding is defined in GHC.Utils.Encoding. */
#include <string.h>

#include "heapcensus/ghc_names.h"

typedef struct decoder {
  const char *at;
  const char *end;
  char *out;
  size_t room;
} decoder;

static bool put(decoder *state, uint32_t byte) {
  if (state->room == 0) return false;
  *state->out++ = (char)byte;
  state->room--;
  return true;
}

static bool put_utf8(decoder *state, uint32_t code) {
  if (code == 0 || code > 0x10ffff) return false;
  if (code < 0x80) return put(state, code);
  int trailing = code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
  bool fits = put(state, (0xff80U >> trailing & 0xff) | code >> 6 * trailing);
  while (fits && trailing-- > 0) {
    fits = put(state, 0x80 | (code >> 6 * trailing & 0x3f));
  }
  return fits;
}

/* Reads digits and returns the letter that ends them, or 0. */
static char take_number(decoder *state, uint32_t base, uint32_t *number) {
  static const char DIGITS[] = "0123456789abcdef";
  for (*number = 0; state->at < state->end && *number <= 0x10ffff;) {
    char next = *state->at++;
    const char *digit = memchr(DIGITS, next, base);
    if (!digit) return next;
    *number = *number * base + (uint32_t)(digit - DIGITS);
  }
  return 0;
}

/* "Z3T" is "(,,)", "Z3H" is "(#,,#)", and "Z1H" is "(# #)". */
static bool decode_tuple(decoder *state) {
  uint32_t arity = 0;
  char form = take_number(state, 10, &arity);
  bool unboxed = form == 'H';
  bool fits = (unboxed || form == 'T') && put(state, '(') &&
              (!unboxed || put(state, '#'));
  if (unboxed && arity == 1) fits = fits && put(state, ' ');
  for (uint32_t i = 1; fits && i < arity; i++) fits = put(state, ',');
  return fits && (!unboxed || put(state, '#')) && put(state, ')');
}

static bool decode_escape(decoder *state, bool upper) {
  if (state->at == state->end) return false;
  if (*state->at >= '0' && *state->at <= '9') {
    uint32_t code = 0;
    return upper
               ? decode_tuple(state)
               : take_number(state, 16, &code) == 'U' && put_utf8(state, code);
  }
  const char *letters = upper ? "LRMNCZ" : "zabcdeghilmnpqrstuv";
  const char *meanings = upper ? "()[]:Z" : "z&|^$=>#.<-!+'\\/*_%";
  const char *letter = strchr(letters, *state->at++);
  return letter && *letter &&
         put(state, (unsigned char)meanings[letter - letters]);
}

bool hcen_z_decode(const char *encoded, size_t length, char *out,
                   size_t capacity) {
  decoder state = {encoded, encoded + length, out, capacity};
  while (state.at < state.end) {
    unsigned char next = (unsigned char)*state.at++;
    bool escape = next == 'z' || next == 'Z';
    if (!(escape ? decode_escape(&state, next == 'Z') : put(&state, next))) {
      return false;
    }
  }
  return put(&state, 0);
}

/* Splits the text of a port into tokens. */
#ifndef SCHEME_RUNTIME_TOKENS_H
#define SCHEME_RUNTIME_TOKENS_H

#include "examples/scheme/runtime/errors.h"
#include "examples/scheme/runtime/ports.h"

typedef enum token_kind {
  TOKEN_ATOM,
  TOKEN_LIST,       /* ( */
  TOKEN_VECTOR,     /* #( */
  TOKEN_BYTEVECTOR, /* #u8( */
  TOKEN_CLOSE,
  TOKEN_DOT,
  TOKEN_PREFIX,  /* ' ` , or ,@ */
  TOKEN_COMMENT, /* #; */
  TOKEN_END
} token_kind;

typedef struct token {
  token_kind kind;
  value datum; /* An atom, a prefix's symbol, or the closing bracket. */
  site_info place;
} token;

token next_token(port_state *port);

/* Raises a read error about the text at `place`. */
FORMAT(2) _Noreturn void fail_reading(site_info place, const char *format, ...);

/* Whether a symbol with this name can be written without bars. */
bool is_plain_symbol(const char *name, size_t length);

#endif

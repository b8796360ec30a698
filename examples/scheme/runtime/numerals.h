/* Numbers as text. */
#ifndef SCHEME_RUNTIME_NUMERALS_H
#define SCHEME_RUNTIME_NUMERALS_H

#include "examples/scheme/runtime/value.h"

typedef enum numeral_status {
  NOT_A_NUMERAL,
  NUMERAL_PARSED,
  NUMERAL_UNREPRESENTABLE /* It is exact, and no fixnum has its value. */
} numeral_status;

numeral_status parse_numeral(const char *text, int radix, value *number);

typedef struct numeral {
  char text[72];
} numeral;

/* A flonum gets the fewest decimal digits that read back as the same number. */
numeral format_number(value number, int radix);

#endif

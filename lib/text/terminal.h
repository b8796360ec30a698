/* Colour and width, which only a terminal has. */
#ifndef HCEN_TEXT_TERMINAL_H
#define HCEN_TEXT_TERMINAL_H

#include <stdbool.h>
#include <stdio.h>

#include "lib/base/compiler.h"

typedef enum hcen_style {
  HCEN_PLAIN = 0,
  HCEN_BOLD,
  HCEN_DIM,
  HCEN_RED,
  HCEN_GREEN,
  HCEN_YELLOW,
  HCEN_CYAN
} hcen_style;

/* Whether `out` is a terminal that understands escape sequences. */
bool hcen_is_terminal(FILE *out);

/* In cells; 0 unless `out` is a terminal that knows its width. */
size_t hcen_terminal_width(FILE *out);

/* Switches style, on a terminal and unless NO_COLOR is set. */
void hcen_set_style(FILE *out, hcen_style style);

/* Prints in a style, with the whole result escaped as in escape.h, so that the
 * arguments may come from a profile. A newline that ends `format` is kept. */
void hcen_print(FILE *out, hcen_style style, const char *format, ...)
    HCEN_PRINTF(3, 4);

#endif

/* Prints data, nested to any depth. Cycles get labels: #0=(1 . #0#). */
#ifndef SCHEME_RUNTIME_PRINTER_H
#define SCHEME_RUNTIME_PRINTER_H

#include "examples/scheme/runtime/ports.h"

typedef enum print_style {
  DISPLAY,
  WRITE,
  WRITE_SHARED /* Labels all that is shared. */
} print_style;

void print(port_state *port, value v, print_style style);

#endif

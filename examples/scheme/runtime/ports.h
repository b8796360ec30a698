/* Ports, on files or in memory. Each can carry both bytes and UTF-8. */
#ifndef SCHEME_RUNTIME_PORTS_H
#define SCHEME_RUNTIME_PORTS_H

#include <stdio.h>

#include "examples/scheme/runtime/sites.h"
#include "examples/scheme/runtime/text.h"

/* Lives outside the heap, until the collector finds its handle dead. */
typedef struct port_state {
  value handle;
  FILE *file;       /* NULL for a port in memory. */
  text_buffer text; /* In memory, all of it; on a file, what was read ahead. */
  size_t position;  /* Of the next byte to read in `text`. */
  uint32_t line, column;
  const source_file *source; /* Set if what is read here should have sites. */
  bool is_output;
  bool is_binary;
  bool is_closed;
} port_state;

enum { CURRENT_INPUT, CURRENT_OUTPUT, CURRENT_ERROR, CURRENT_PORTS };
extern value current_ports[CURRENT_PORTS];

static inline port_state *port_of(value handle) {
  return (port_state *)slots(handle)[0];
}

void ports_start(void);

value open_file_port(const char *name, bool is_output);
value open_memory_input(const char *bytes, size_t length);
value open_memory_output(void);

/* Reads a whole file of code. Its text and its port last for the run. */
value open_source(const char *name);

void port_close(port_state *port);

/* These give EOF at the end. */
int port_peek_byte(port_state *port);
int port_read_byte(port_state *port);
int32_t port_peek_char(port_state *port);
int32_t port_read_char(port_state *port);

void port_write(port_state *port, const char *bytes, size_t length);
void port_write_text(port_state *port, const char *text);
void port_write_char(port_state *port, uint32_t code);

void ports_visit_roots(root_visitor visit);

/* Frees each port whose handle `update` changes to FALSE. */
void ports_sweep(root_visitor update);

#endif

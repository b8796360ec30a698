#include "examples/scheme/runtime/ports.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "examples/scheme/profiler/profiler.h"
#include "examples/scheme/runtime/errors.h"
#include "examples/scheme/runtime/heap.h"

/* Descriptors are scarce, so an open file weighs more than its memory. */
enum { FILE_PRESSURE = 64 * 1024, LARGEST_SOURCE = 1 << 30 };

value current_ports[CURRENT_PORTS];

static ARRAY(port_state *) ports;

static value new_port(FILE *file, bool is_output) {
  value handle = allocate(TYPE_PORT, sizeof(port_state *));
  port_state *port = allocate_zeroed(sizeof *port);
  *port = (port_state){.handle = handle,
                       .file = file,
                       .line = 1,
                       .column = 1,
                       .is_output = is_output};
  text_clear(&port->text);
  APPEND(ports, port);
  slots(handle)[0] = (uintptr_t)port;
  heap_add_pressure(file ? FILE_PRESSURE : sizeof *port);
  return handle;
}

void ports_start(void) {
  current_ports[CURRENT_INPUT] = new_port(stdin, false);
  current_ports[CURRENT_OUTPUT] = new_port(stdout, true);
  current_ports[CURRENT_ERROR] = new_port(stderr, true);
}

value open_file_port(const char *name, bool is_output) {
  FILE *file = fopen(name, is_output ? "we" : "re");
  if (!file) fail_as(FILE_ERROR, "cannot open %s: %s", name, strerror(errno));
  return new_port(file, is_output);
}

value open_memory_input(const char *bytes, size_t length) {
  value handle = new_port(NULL, false);
  text_add(&port_of(handle)->text, bytes, length);
  heap_add_pressure(length);
  return handle;
}

value open_memory_output(void) { return new_port(NULL, true); }

/* Returns whether all that was written arrived. */
static bool close_file(port_state *port) {
  FILE *file = port->file;
  port->file = NULL;
  if (!file) return true;
  if (file == stdin || file == stdout || file == stderr) {
    return !port->is_output || fflush(file) == 0;
  }
  bool failed_before = ferror(file);
  return fclose(file) == 0 && !failed_before;
}

void port_close(port_state *port) {
  port->is_closed = true;
  if (!close_file(port) && port->is_output) {
    fail_as(FILE_ERROR, "cannot write a file: %s", strerror(errno));
  }
}

/* Input tends to come in whole lines, so only a line's first byte is waited
 * for.
 */
static int fetch_byte(const port_state *port) {
  bool may_wait = port->column == 1 && port->text.count == 0;
  if (may_wait) profiler_begin_wait();
  int byte = getc(port->file);
  if (may_wait) profiler_end_wait();
  return byte;
}

/* Tries to have `count` unread bytes in the port's text. */
static bool read_ahead(port_state *port, size_t count) {
  if (port->file && port->position == port->text.count) {
    port->position = port->text.count = 0;
  }
  while (port->text.count - port->position < count) {
    int byte = port->file ? fetch_byte(port) : EOF;
    if (byte == EOF) return false;
    text_add(&port->text, &(char){(char)byte}, 1);
  }
  return true;
}

value open_source(const char *name) {
  value handle = open_file_port(name, false);
  port_state *port = port_of(handle);
  if (read_ahead(port, LARGEST_SOURCE)) {
    fail_as(FILE_ERROR, "%s is too large", name);
  }
  if (ferror(port->file)) {
    fail_as(FILE_ERROR, "cannot read %s: %s", name, strerror(errno));
  }
  close_file(port);
  text_buffer copy = {0};
  text_add(&copy, name, strlen(name));
  source_file *source = allocate_zeroed(sizeof *source);
  *source = (source_file){.name = copy.items, .text = port->text.items};
  port->source = source;
  return handle;
}

int port_peek_byte(port_state *port) {
  return read_ahead(port, 1) ? (uint8_t)port->text.items[port->position] : EOF;
}

int port_read_byte(port_state *port) {
  int byte = port_peek_byte(port);
  if (byte != EOF) port->position++;
  return byte;
}

/* Sets `*after` to the position of the character after the next. */
static int32_t decode_next(port_state *port, size_t *after) {
  int first = port_peek_byte(port);
  if (first == EOF) return EOF;
  read_ahead(port, utf8_length((uint8_t)first));
  *after = port->position;
  return (int32_t)utf8_decode(port->text.items, port->text.count, after);
}

int32_t port_peek_char(port_state *port) {
  size_t after;
  return decode_next(port, &after);
}

int32_t port_read_char(port_state *port) {
  int32_t code = decode_next(port, &port->position);
  if (code == '\n') {
    port->line++;
    port->column = 0;
  }
  port->column++;
  return code;
}

void port_write(port_state *port, const char *bytes, size_t length) {
  if (port->file) {
    fwrite(bytes, 1, length, port->file);
  } else {
    if (port->text.count > heap.limit) heap_exhausted();
    text_add(&port->text, bytes, length);
    heap_add_pressure(length);
  }
}

void port_write_text(port_state *port, const char *text) {
  port_write(port, text, strlen(text));
}

void port_write_char(port_state *port, uint32_t code) {
  char bytes[UTF8_LONGEST];
  port_write(port, bytes, utf8_encode(code, bytes));
}

void ports_visit_roots(root_visitor visit) {
  for (size_t i = 0; i < CURRENT_PORTS; i++) visit(&current_ports[i]);
}

void ports_sweep(root_visitor update) {
  size_t kept = 0;
  for (size_t i = 0; i < ports.count; i++) {
    port_state *port = ports.items[i];
    if (port->handle != FALSE) update(&port->handle);
    if (port->handle != FALSE || port->source) {
      ports.items[kept++] = port;
    } else {
      close_file(port);
      free(port->text.items);
      free(port);
    }
  }
  ports.count = kept;
}

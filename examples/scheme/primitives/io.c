/* Input and output. library/io.scm has the rest. */
#include "examples/scheme/primitives/primitives.h"
#include "examples/scheme/runtime/printer.h"
#include "examples/scheme/runtime/reader.h"

enum { OUTPUT = 1, BINARY = 2, CLOSED = 4 };

static port_state *expect_port(value given) {
  return port_of(expect(given, TYPE_PORT));
}

/* The open port at `index`, or the current one if none is given. */
static port_state *port_argument(arguments args, size_t index, bool is_output) {
  value given = index < args.count
                    ? args.at[index]
                    : current_ports[is_output ? CURRENT_OUTPUT : CURRENT_INPUT];
  port_state *port = expect_port(given);
  if (port->is_output != is_output) {
    wrong_type(given, is_output ? "an output port" : "an input port");
  }
  if (port->is_closed) fail("%s: the port is closed", current_primitive->name);
  return port;
}

static port_state *input(arguments args) {
  return port_argument(args, 0, false);
}

static value marked(value handle) {
  port_of(handle)->is_binary = variant() & BINARY;
  return handle;
}

static value open_file(arguments args) {
  return marked(open_file_port(expect_text(args.at[0]), variant() & OUTPUT));
}

static value open_input_string(arguments args) {
  const text_buffer *text = string_to_utf8(expect(args.at[0], TYPE_STRING));
  return open_memory_input(text->items, text->count);
}

static value open_input_bytevector(arguments args) {
  value bytes = expect(args.at[0], TYPE_BYTEVECTOR);
  return marked(
      open_memory_input((char *)bytevector_bytes(bytes), length_of(bytes)));
}

static value open_output(arguments args) {
  (void)args;
  return marked(open_memory_output());
}

static value get_output(arguments args) {
  const port_state *port = expect_port(args.at[0]);
  if (!port->is_output || port->file) {
    wrong_type(args.at[0], "an output port in memory");
  }
  return variant() & BINARY
             ? make_bytevector(port->text.items, port->text.count)
             : string_from_utf8(port->text.items, port->text.count);
}

static value close_port(arguments args) {
  port_close(expect_port(args.at[0]));
  return UNSPECIFIED;
}

static value port_property(arguments args) {
  if (!is(args.at[0], TYPE_PORT)) return FALSE;
  const port_state *port = port_of(args.at[0]);
  if (variant() == OUTPUT) return boolean(port->is_output);
  return boolean(variant() == BINARY ? port->is_binary : port->is_closed);
}

static value current_port(arguments args) {
  value *current = &current_ports[fixnum_value(args.at[0])];
  if (args.count == 2) *current = args.at[1];
  return *current;
}

enum { PEEK, TAKE };

static value next_char(arguments args) {
  int32_t code =
      (variant() == TAKE ? port_read_char : port_peek_char)(input(args));
  return code == EOF ? END_OF_FILE : character((uint32_t)code);
}

static value next_byte(arguments args) {
  int byte = (variant() == TAKE ? port_read_byte : port_peek_byte)(input(args));
  return byte == EOF ? END_OF_FILE : fixnum(byte);
}

static value read_value(arguments args) { return read_datum(input(args)); }

static value eof_object(arguments args) {
  (void)args;
  return END_OF_FILE;
}

static value write_value(arguments args) {
  print(port_argument(args, 1, true), args.at[0], (print_style)variant());
  return UNSPECIFIED;
}

static value write_char(arguments args) {
  port_write_char(port_argument(args, 1, true), expect_char(args.at[0]));
  return UNSPECIFIED;
}

static value write_byte(arguments args) {
  char byte = (char)expect_between(args.at[0], 0, 255);
  port_write(port_argument(args, 1, true), &byte, 1);
  return UNSPECIFIED;
}

static value newline(arguments args) {
  port_write_char(port_argument(args, 0, true), '\n');
  return UNSPECIFIED;
}

static value flush(arguments args) {
  FILE *file = port_argument(args, 0, true)->file;
  if (file) fflush(file);
  return UNSPECIFIED;
}

const primitive io_primitives[] = {
    {"open-input-file", open_file, 1, 1, 0},
    {"open-output-file", open_file, 1, 1, OUTPUT},
    {"open-binary-input-file", open_file, 1, 1, BINARY},
    {"open-binary-output-file", open_file, 1, 1, BINARY | OUTPUT},
    {"open-input-string", open_input_string, 1, 1, 0},
    {"open-input-bytevector", open_input_bytevector, 1, 1, BINARY},
    {"open-output-string", open_output, 0, 0, 0},
    {"open-output-bytevector", open_output, 0, 0, BINARY},
    {"get-output-string", get_output, 1, 1, 0},
    {"get-output-bytevector", get_output, 1, 1, BINARY},
    {"close-port", close_port, 1, 1, 0},
    {"output-port?", port_property, 1, 1, OUTPUT},
    {"binary-port?", port_property, 1, 1, BINARY},
    {"%closed-port?", port_property, 1, 1, CLOSED},
    {"%current-port", current_port, 1, 2, 0},
    {"read-char", next_char, 0, 1, TAKE},
    {"peek-char", next_char, 0, 1, PEEK},
    {"read-u8", next_byte, 0, 1, TAKE},
    {"peek-u8", next_byte, 0, 1, PEEK},
    {"read", read_value, 0, 1, 0},
    {"eof-object", eof_object, 0, 0, 0},
    {"display", write_value, 1, 2, DISPLAY},
    {"write", write_value, 1, 2, WRITE},
    {"write-shared", write_value, 1, 2, WRITE_SHARED},
    {"write-char", write_char, 1, 2, 0},
    {"write-u8", write_byte, 1, 2, 0},
    {"newline", newline, 0, 1, 0},
    {"flush-output-port", flush, 0, 1, 0},
    {0},
};

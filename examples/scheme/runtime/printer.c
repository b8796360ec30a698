#include "examples/scheme/runtime/printer.h"

#include <stdarg.h>
#include <stdlib.h>

#include "examples/scheme/runtime/calls.h"
#include "examples/scheme/runtime/graph.h"
#include "examples/scheme/runtime/numerals.h"
#include "examples/scheme/runtime/objects.h"
#include "examples/scheme/runtime/symbols.h"
#include "examples/scheme/runtime/tokens.h"

/* A container whose slots have been printed up to `next`. */
typedef struct open_container {
  value container;
  size_t next;
} open_container;

typedef struct printer {
  port_state *port;
  print_style style;
  address_map marks; /* Those of find_repeats, or a label above them. */
  size_t label_count;
  ARRAY(open_container) open; /* It takes the place of recursion. */
} printer;

enum { FIRST_LABEL = REPEATED + 1 };

static FORMAT(2) void put(const printer *p, const char *format, ...) {
  char text[256];
  va_list list;
  va_start(list, format);
  vsnprintf(text, sizeof text, format, list);
  va_end(list);
  port_write_text(p->port, text);
}

static bool is_control(uint32_t code) { return code < ' ' || code == 0x7f; }

static void print_character(const printer *p, uint32_t code) {
  if (p->style != DISPLAY && character_name(code)) {
    put(p, "#\\%s", character_name(code));
  } else if (p->style != DISPLAY && is_control(code)) {
    put(p, "#\\x%x", code);
  } else {
    if (p->style != DISPLAY) put(p, "#\\");
    port_write_char(p->port, code);
  }
}

static void print_quoted(const printer *p, const char *text, size_t length,
                         uint8_t quote) {
  put(p, "%c", quote);
  for (size_t i = 0; i < length; i++) {
    uint8_t byte = (uint8_t)text[i];
    if (byte == quote || byte == '\\') {
      put(p, "\\%c", byte);
    } else if (escape_letter(byte)) {
      put(p, "\\%c", (int)escape_letter(byte));
    } else if (is_control(byte)) {
      put(p, "\\x%x;", byte);
    } else {
      port_write(p->port, &text[i], 1);
    }
  }
  put(p, "%c", quote);
}

static void print_string(const printer *p, value string) {
  const text_buffer *text = string_to_utf8(string);
  if (p->style == DISPLAY) {
    port_write(p->port, text->items, text->count);
  } else {
    print_quoted(p, text->items, text->count, '"');
  }
}

static void print_symbol(const printer *p, value v) {
  if (p->style == DISPLAY ||
      is_plain_symbol(symbol_name(v), symbol_length(v))) {
    port_write(p->port, symbol_name(v), symbol_length(v));
  } else {
    print_quoted(p, symbol_name(v), symbol_length(v), '|');
  }
}

static void print_bytevector(const printer *p, value v) {
  put(p, "#u8(");
  for (size_t i = 0; i < length_of(v); i++) {
    put(p, i ? " %d" : "%d", bytevector_bytes(v)[i]);
  }
  put(p, ")");
}

static const char *constant_name(value v) {
  switch (v) {
    case FALSE:
      return "#f";
    case TRUE:
      return "#t";
    case NIL:
      return "()";
    case END_OF_FILE:
      return "#<eof>";
    default:
      return "#<unspecified>";
  }
}

static void print_atom(const printer *p, value v) {
  if (is_number(v)) {
    port_write_text(p->port, format_number(v, 10).text);
  } else if (is_char(v)) {
    print_character(p, char_code(v));
  } else if (is_procedure(v)) {
    const char *name = procedure_name(v);
    put(p, "#<procedure%s%s>", name ? " " : "", name ? name : "");
  } else if (!is_object(v)) {
    port_write_text(p->port, constant_name(v));
  } else if (is(v, TYPE_STRING)) {
    print_string(p, v);
  } else if (is(v, TYPE_SYMBOL)) {
    print_symbol(p, v);
  } else if (is(v, TYPE_BYTEVECTOR)) {
    print_bytevector(p, v);
  } else if (is(v, TYPE_ERROR) && is(slots(v)[ERROR_MESSAGE], TYPE_STRING)) {
    put(p, "#<error-object ");
    print_string(p, slots(v)[ERROR_MESSAGE]);
    put(p, ">");
  } else {
    put(p, "#<%s>", type_name(type_of(v)));
  }
}

/* Returns whether the label stands for the whole container. */
static bool print_label(printer *p, value container) {
  uintptr_t *mark = address_map_at(&p->marks, container);
  if (*mark >= FIRST_LABEL) {
    put(p, "#%zu#", *mark - FIRST_LABEL);
    return true;
  }
  if (*mark == REPEATED) {
    *mark = FIRST_LABEL + p->label_count;
    put(p, "#%zu=", p->label_count++);
  }
  return false;
}

/* Prints an atom, or opens a container. */
static void begin_value(printer *p, value v) {
  if (!is_container(v)) {
    print_atom(p, v);
    return;
  }
  if (print_label(p, v)) return;
  if (is_record(v)) {
    put(p, "#<%s", record_name(type_of(v)));
  } else {
    put(p, is_pair(v) ? "(" : is(v, TYPE_VECTOR) ? "#(" : "#<values ");
  }
  APPEND(p->open, ((open_container){v, is_record(v) ? RECORD_FIRST_FIELD : 0}));
}

static void close_container(printer *p, value container) {
  put(p, is_pair(container) || is(container, TYPE_VECTOR) ? ")" : ">");
  p->open.count--;
}

static void continue_list(printer *p, open_container *list) {
  value rest = cdr(list->container);
  if (rest == NIL) {
    close_container(p, list->container);
  } else if (is_pair(rest) && *address_map_at(&p->marks, rest) < REPEATED) {
    put(p, " ");
    *list = (open_container){rest, 0};
  } else {
    put(p, " . ");
    list->next++;
    begin_value(p, rest);
  }
}

static void continue_container(printer *p, open_container *open) {
  value container = open->container;
  if (open->next == length_of(container)) {
    close_container(p, container);
  } else if (is_pair(container) && open->next == 1) {
    continue_list(p, open);
  } else {
    if (open->next > 0) put(p, " ");
    if (is_record(container)) {
      value names =
          slots(slots(container)[RECORD_DESCRIPTOR])[RECORD_TYPE_FIELDS];
      put(p,
          "%s: ", symbol_name(slots(names)[open->next - RECORD_FIRST_FIELD]));
    }
    begin_value(p, slots(container)[open->next++]);
  }
}

void print(port_state *port, value v, print_style style) {
  printer p = {.port = port, .style = style};
  find_repeats(v, style == WRITE_SHARED, &p.marks);
  begin_value(&p, v);
  while (p.open.count > 0) {
    continue_container(&p, &p.open.items[p.open.count - 1]);
  }
  address_map_free(&p.marks);
  free(p.open.items);
}

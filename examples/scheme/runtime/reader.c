#include "examples/scheme/runtime/reader.h"

#include "examples/scheme/runtime/objects.h"
#include "examples/scheme/runtime/tokens.h"

typedef enum dot_state { BEFORE_DOT, AFTER_DOT, AFTER_TAIL } dot_state;

/* A list, vector, prefix or comment that has begun and not ended. */
typedef struct unfinished {
  token opener;
  site_id site;
  list_builder elements;
  dot_state dot;
} unfinished;

/* Innermost last. It takes the place of recursion. */
static ARRAY(unfinished) pending;

static unfinished *innermost(void) {
  return pending.count ? &pending.items[pending.count - 1] : NULL;
}

static site_id site_for(site_info place) {
  return place.file ? site_add(place) : current_site;
}

static void begin(token opener) {
  unfinished begun = {opener, site_for(opener.place), begin_list(), BEFORE_DOT};
  APPEND(pending, begun);
  current_site = begun.site;
}

/* Takes the innermost one off, now that its text ends at the port's position.
 */
static unfinished end(const port_state *port) {
  unfinished ended = pending.items[--pending.count];
  if (port->source) site_at(ended.site)->end = (uint32_t)port->position;
  current_site = ended.site;
  return ended;
}

static void take_dot(token dot) {
  unfinished *list = innermost();
  if (!list || list->opener.kind != TOKEN_LIST || list->dot != BEFORE_DOT ||
      list->elements.list == NIL) {
    fail_reading(dot.place, "misplaced dot");
  }
  list->dot = AFTER_DOT;
}

static value list_to_bytevector(value list, site_info place) {
  value made = allocate(TYPE_BYTEVECTOR, (size_t)list_length(list));
  for (uint8_t *byte = bytevector_bytes(made); list != NIL; list = cdr(list)) {
    if (!is_fixnum(car(list)) || (uint64_t)fixnum_value(car(list)) > 255) {
      fail_reading(place, "a bytevector holds only numbers from 0 to 255");
    }
    *byte++ = (uint8_t)fixnum_value(car(list));
  }
  return made;
}

static value close_bracket(const port_state *port, token closer) {
  const unfinished *open = innermost();
  if (!open || open->opener.datum != closer.datum || open->dot == AFTER_DOT) {
    fail_reading(closer.place, "unexpected %c", (int)char_code(closer.datum));
  }
  unfinished closed = end(port);
  value list = closed.elements.list;
  if (closed.opener.kind == TOKEN_LIST) return list;
  if (closed.opener.kind == TOKEN_VECTOR) return list_to_vector(list);
  return list_to_bytevector(list, closed.opener.place);
}

static void add_element(unfinished *list, value datum, site_info place) {
  if (list->dot == AFTER_TAIL) {
    fail_reading(place, "only one datum may follow a dot");
  }
  if (list->dot == AFTER_DOT) {
    end_list(&list->elements, datum);
    list->dot = AFTER_TAIL;
    return;
  }
  bool on_later_line = is(datum, TYPE_SYMBOL) && list->elements.list != NIL &&
                       place.line != list->opener.place.line;
  current_site = on_later_line ? site_for(place) : list->site;
  list_add(&list->elements, datum);
  current_site = list->site;
}

/* Hands a datum to whatever waits for it. Returns true if nothing does. */
static bool deliver(const port_state *port, value *datum, site_info place) {
  while (innermost() && innermost()->opener.kind == TOKEN_PREFIX) {
    value keyword = end(port).opener.datum;
    *datum = cons(keyword, cons(*datum, NIL));
  }
  if (!innermost()) return true;
  if (innermost()->opener.kind == TOKEN_COMMENT) {
    end(port);
  } else {
    add_element(innermost(), *datum, place);
  }
  return false;
}

static _Noreturn void fail_unfinished(void) {
  token opener = innermost()->opener;
  fail_reading(opener.place, is_char(opener.datum)
                                 ? "this parenthesis is never closed"
                                 : "a datum is missing at the end");
}

value read_datum(port_state *port) {
  pending.count = 0;
  for (;;) {
    token next = next_token(port);
    value datum = next.datum;
    switch (next.kind) {
      case TOKEN_END:
        if (innermost()) fail_unfinished();
        return END_OF_FILE;
      case TOKEN_DOT:
        take_dot(next);
        continue;
      case TOKEN_CLOSE:
        datum = close_bracket(port, next);
        break;
      case TOKEN_ATOM:
        if (!innermost()) current_site = site_for(next.place);
        break;
      default:
        begin(next);
        continue;
    }
    if (deliver(port, &datum, next.place)) return datum;
  }
}

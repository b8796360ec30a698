#include "examples/scheme/runtime/objects.h"

#include <string.h>

#include "examples/scheme/runtime/errors.h"
#include "examples/scheme/runtime/memory.h"
#include "examples/scheme/runtime/symbols.h"
#include "examples/scheme/runtime/text.h"

value make_object(object_type type, const value *contents, size_t count) {
  value made = allocate(type, count);
  for (size_t i = 0; i < count; i++) slots(made)[i] = contents[i];
  return made;
}

const char *type_name(object_type type) {
  static const char *const names[] = {
      [TYPE_PAIR] = "pair",
      [TYPE_BOX] = "box",
      [TYPE_CLOSURE] = "closure",
      [TYPE_VECTOR] = "vector",
      [TYPE_VALUES] = "values",
      [TYPE_FRAME] = "continuation-frame",
      [TYPE_ERROR] = "error-object",
      [TYPE_RECORD_TYPE] = "record-type",
      [TYPE_RECORD_PROCEDURE] = "record-procedure",
      [TYPE_SPECIAL_FORM] = "special-form",
      [TYPE_MACRO] = "macro",
      [TYPE_ALIAS] = "alias",
      [TYPE_STRING] = "string",
      [TYPE_CODE] = "code",
      [TYPE_FLONUM] = "flonum",
      [TYPE_BYTEVECTOR] = "bytevector",
      [TYPE_SYMBOL] = "symbol",
      [TYPE_PORT] = "port",
  };
  return type < TYPE_RECORD ? names[type] : "record";
}

int64_t list_length(value list) {
  int64_t length = 0;
  /* On a circle, the list catches up with a walker at half its speed. */
  for (value behind = list; is_pair(list); length++) {
    list = cdr(list);
    if (length % 2) behind = cdr(behind);
    if (list == behind) return -1;
  }
  return list == NIL ? length : -1;
}

value make_list(const value *elements, size_t count) {
  value list = NIL;
  while (count > 0) list = cons(elements[--count], list);
  return list;
}

value list_to_vector(value list) {
  value vector = allocate(TYPE_VECTOR, (size_t)list_length(list));
  for (value *slot = slots(vector); list != NIL; list = cdr(list)) {
    *slot++ = car(list);
  }
  return vector;
}

value end_list(list_builder *builder, value tail) {
  *(builder->last == NIL ? &builder->list : &slots(builder->last)[1]) = tail;
  return builder->list;
}

void list_add(list_builder *builder, value element) {
  value pair = cons(element, NIL);
  end_list(builder, pair);
  builder->last = pair;
}

value flonum(double number) {
  value made = allocate(TYPE_FLONUM, sizeof number);
  *(double *)slots(made) = number;
  return made;
}

value string_from_utf8(const char *bytes, size_t length) {
  size_t count = 0;
  for (size_t at = 0; at < length; count++) utf8_decode(bytes, length, &at);
  value string = allocate(TYPE_STRING, count);
  for (size_t i = 0, at = 0; i < count; i++) {
    string_chars(string)[i] = utf8_decode(bytes, length, &at);
  }
  return string;
}

value make_string(const char *text) {
  return string_from_utf8(text, strlen(text));
}

value make_bytevector(const void *bytes, size_t length) {
  value made = allocate(TYPE_BYTEVECTOR, length);
  if (length > 0) memcpy(bytevector_bytes(made), bytes, length);
  return made;
}

static ARRAY(record_kind) record_kinds;

static bool is_of_kind(value name, value fields, const record_kind *kind) {
  bool is_same = kind->name == symbol_number(name) &&
                 kind->field_count == length_of(fields);
  for (size_t i = 0; is_same && i < kind->field_count; i++) {
    is_same = kind->fields[i].symbol == symbol_number(slots(fields)[i]);
  }
  return is_same;
}

static size_t number_record_kind(value name, value fields) {
  for (size_t i = 0; i < record_kinds.count; i++) {
    if (is_of_kind(name, fields, &record_kinds.items[i]))
      return TYPE_RECORD + i;
  }
  size_t number = TYPE_RECORD + record_kinds.count, count = length_of(fields);
  if (number == TYPE_LIMIT) fail("too many record types");
  slot_name *names = count ? allocate_zeroed(count * sizeof *names) : NULL;
  for (size_t i = 0; i < count; i++) {
    names[i] = (slot_name){symbol_number(slots(fields)[i]), current_site};
  }
  APPEND(record_kinds, ((record_kind){symbol_number(name), count, names}));
  return number;
}

value make_record_type(value name, value fields) {
  value contents[] = {fixnum((int64_t)number_record_kind(name, fields)),
                      fields};
  return make_object(TYPE_RECORD_TYPE, contents, RECORD_TYPE_SLOTS);
}

const record_kind *record_kind_of(object_type type) {
  return &record_kinds.items[type - TYPE_RECORD];
}

const char *record_name(object_type type) {
  return symbol_name(numbered_symbol(record_kind_of(type)->name));
}

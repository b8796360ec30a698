/* Making and taking apart each type of object. Nothing here checks types. */
#ifndef SCHEME_RUNTIME_OBJECTS_H
#define SCHEME_RUNTIME_OBJECTS_H

#include "examples/scheme/runtime/heap.h"

/* An object that holds a copy of `count` values. */
value make_object(object_type type, const value *contents, size_t count);

/* Such as "pair". All records are "record". */
const char *type_name(object_type type);

/* ---- Pairs and lists ---- */

static inline bool is_pair(value v) { return is(v, TYPE_PAIR); }
static inline value car(value pair) { return slots(pair)[0]; }
static inline value cdr(value pair) { return slots(pair)[1]; }
static inline value cadr(value pair) { return car(cdr(pair)); }
static inline value cddr(value pair) { return cdr(cdr(pair)); }

static inline value cons(value first, value rest) {
  value pair = allocate(TYPE_PAIR, 2);
  slots(pair)[0] = first;
  slots(pair)[1] = rest;
  return pair;
}

/* Negative for what is not a list: one that is dotted or circular. */
int64_t list_length(value list);

value make_list(const value *elements, size_t count);
value list_to_vector(value list);

/* Builds a list from its start. */
typedef struct list_builder {
  value list;
  value last;
} list_builder;

static inline list_builder begin_list(void) { return (list_builder){NIL, NIL}; }
void list_add(list_builder *builder, value element);
value end_list(list_builder *builder, value tail);

/* ---- Numbers, strings and bytevectors ---- */

static inline bool is_number(value v) {
  return is_fixnum(v) || is(v, TYPE_FLONUM);
}
static inline double flonum_value(value v) { return *(double *)slots(v); }
value flonum(double number);

/* Whether some fixnum has exactly this value. */
static inline bool is_fixnum_valued(double real) {
  return real >= (double)FIXNUM_MIN && real < -(double)FIXNUM_MIN &&
         real == (double)(int64_t)real;
}

static inline uint32_t *string_chars(value v) { return (uint32_t *)slots(v); }
value string_from_utf8(const char *bytes, size_t length);
value make_string(const char *text);

static inline uint8_t *bytevector_bytes(value v) { return (uint8_t *)slots(v); }
value make_bytevector(const void *bytes, size_t length);

/* ---- Records ---- */

enum { RECORD_TYPE_NUMBER, RECORD_TYPE_FIELDS, RECORD_TYPE_SLOTS };
enum { RECORD_DESCRIPTOR, RECORD_FIRST_FIELD };

static inline bool is_record(value v) {
  return is_object(v) && type_of(v) >= TYPE_RECORD;
}

/* `fields` is a vector of symbols. */
value make_record_type(value name, value fields);

/* The type in the headers of a descriptor's records. */
static inline object_type record_type_number(value descriptor) {
  return (object_type)fixnum_value(slots(descriptor)[RECORD_TYPE_NUMBER]);
}

/* A definition inside a procedure makes a new descriptor on each call. They
 * share one type number, and so one line of a census. */
typedef struct record_kind {
  uint32_t name; /* A symbol's number. */
  size_t field_count;
  slot_name *fields;
} record_kind;

const record_kind *record_kind_of(object_type type);
const char *record_name(object_type type);

#endif

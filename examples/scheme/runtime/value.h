/* How Scheme values and heap objects are laid out. */
#ifndef SCHEME_RUNTIME_VALUE_H
#define SCHEME_RUNTIME_VALUE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

_Static_assert(sizeof(uintptr_t) == 8, "a header needs a 64-bit word");

/* A value is one word. An odd word is a fixnum; otherwise the low three bits
 * are one of these tags. */
typedef uintptr_t value;

enum { TAG_OBJECT = 0, TAG_PRIMITIVE = 2, TAG_CHAR = 4, TAG_CONSTANT = 6 };
enum { TAG_BITS = 3, TAG_MASK = 7 };

enum {
  FALSE = 0 << TAG_BITS | TAG_CONSTANT,
  TRUE = 1 << TAG_BITS | TAG_CONSTANT,
  NIL = 2 << TAG_BITS | TAG_CONSTANT,
  UNSPECIFIED = 3 << TAG_BITS | TAG_CONSTANT,
  END_OF_FILE = 4 << TAG_BITS | TAG_CONSTANT,
  /* Programs never see these two. */
  UNDEFINED = 5 << TAG_BITS | TAG_CONSTANT,
  CALL_AGAIN = 6 << TAG_BITS | TAG_CONSTANT
};

#define FIXNUM_MAX (INT64_MAX / 2)
#define FIXNUM_MIN (INT64_MIN / 2)

static inline value boolean(bool truth) { return truth ? TRUE : FALSE; }

static inline bool is_fixnum(value v) { return v & 1; }
static inline value fixnum(int64_t number) { return (value)number << 1 | 1; }
static inline int64_t fixnum_value(value v) { return (int64_t)v >> 1; }
static inline bool fits_fixnum(int64_t number) {
  return number >= FIXNUM_MIN && number <= FIXNUM_MAX;
}

static inline bool is_char(value v) { return (v & TAG_MASK) == TAG_CHAR; }
static inline uint32_t char_code(value v) { return (uint32_t)(v >> TAG_BITS); }
static inline value character(uint32_t code) {
  return (value)code << TAG_BITS | TAG_CHAR;
}

/* ---- Objects ---- */

typedef enum object_type {
  /* `length` values follow the header. */
  TYPE_PAIR,
  TYPE_BOX,
  TYPE_CLOSURE,
  TYPE_VECTOR,
  TYPE_VALUES,
  TYPE_FRAME,
  TYPE_ERROR,
  TYPE_RECORD_TYPE,
  TYPE_RECORD_PROCEDURE,
  TYPE_SPECIAL_FORM,
  TYPE_MACRO,
  TYPE_ALIAS,
  /* `length` 32-bit characters follow. */
  TYPE_STRING,
  /* `length` bytes follow. Those of code begin with CODE_VALUES values. */
  TYPE_CODE,
  TYPE_FLONUM,
  TYPE_BYTEVECTOR,
  TYPE_SYMBOL,
  TYPE_PORT,
  /* Records hold values. Each kind has a type of its own, from here up. */
  TYPE_RECORD
} object_type;

enum { CODE_VALUES = 2 };

/* A number for a place in the program's text: see sites.h. */
typedef uint32_t site_id;

/* Every object begins with a header:
 *
 *   | length: 28 | site: 22 | type: 13 | 1 |
 *
 * The site and the type are the object's identity in a census, and travel with
 * it when it moves. The collector overwrites the header of an object that it
 * has moved with the new address, whose low bit is 0. */
enum { TYPE_SHIFT = 1, SITE_SHIFT = 14, LENGTH_SHIFT = 36 };
enum {
  TYPE_LIMIT = 1 << (SITE_SHIFT - TYPE_SHIFT),
  SITE_LIMIT = 1 << (LENGTH_SHIFT - SITE_SHIFT),
  LENGTH_LIMIT = 1 << (64 - LENGTH_SHIFT)
};

typedef struct object {
  uintptr_t header;
  value slots[];
} object;

static inline uintptr_t make_header(object_type type, site_id site,
                                    size_t length) {
  return length << LENGTH_SHIFT | (uintptr_t)site << SITE_SHIFT |
         (uintptr_t)type << TYPE_SHIFT | 1;
}
static inline object_type header_type(uintptr_t header) {
  return (object_type)(header >> TYPE_SHIFT & (TYPE_LIMIT - 1));
}
static inline site_id header_site(uintptr_t header) {
  return header >> SITE_SHIFT & (SITE_LIMIT - 1);
}

static inline bool is_object(value v) { return (v & TAG_MASK) == TAG_OBJECT; }
static inline uintptr_t header_of(value v) { return ((object *)v)->header; }
static inline value *slots(value v) { return ((object *)v)->slots; }
static inline object_type type_of(value v) { return header_type(header_of(v)); }
static inline site_id site_of(value v) { return header_site(header_of(v)); }
static inline size_t length_of(value v) { return header_of(v) >> LENGTH_SHIFT; }
static inline bool is(value v, object_type type) {
  return is_object(v) && type_of(v) == type;
}

static inline bool holds_values(object_type type) {
  return type < TYPE_STRING || type >= TYPE_RECORD;
}

static inline size_t element_bytes(object_type type) {
  if (holds_values(type)) return sizeof(value);
  return type == TYPE_STRING ? sizeof(uint32_t) : 1;
}

/* The size of an object, with its header, in whole words. */
static inline size_t bytes_for(object_type type, size_t length) {
  return sizeof(object) + ((length * element_bytes(type) + 7) & ~(size_t)7);
}
static inline size_t bytes_of(value v) {
  return bytes_for(type_of(v), length_of(v));
}

/* How many of an object's first slots are values. */
static inline size_t values_in(value v) {
  if (holds_values(type_of(v))) return length_of(v);
  return type_of(v) == TYPE_CODE ? CODE_VALUES : 0;
}

/* Receives the address of a root, and may change it. */
typedef void (*root_visitor)(value *root);

#endif

/* What vectors, strings and bytevectors have in common. The variant is the
 * type of the sequence. */
#include <string.h>

#include "examples/scheme/primitives/primitives.h"

/* Part of a sequence. */
typedef struct slice {
  value sequence;
  size_t start, count;
} slice;

static value expect_sequence(value given) {
  return expect(given, (object_type)variant());
}

/* Takes a sequence, and an optional start and end from `bounds` on. */
static slice expect_slice(value given, arguments args, size_t bounds) {
  size_t end = length_of(expect_sequence(given));
  if (args.count > bounds + 1)
    end = expect_between(args.at[bounds + 1], 0, end);
  size_t start =
      args.count > bounds ? expect_between(args.at[bounds], 0, end) : 0;
  return (slice){given, start, end - start};
}

static size_t expect_index(value given, value sequence) {
  size_t length = length_of(sequence);
  return length ? expect_between(given, 0, length - 1)
                : expect_between(given, 1, 0);
}

static value element(value sequence, size_t index) {
  if (is(sequence, TYPE_VECTOR)) return slots(sequence)[index];
  if (is(sequence, TYPE_STRING))
    return character(string_chars(sequence)[index]);
  return fixnum(bytevector_bytes(sequence)[index]);
}

static void store(value sequence, size_t index, value given) {
  if (is(sequence, TYPE_VECTOR)) {
    slots(sequence)[index] = given;
  } else if (is(sequence, TYPE_STRING)) {
    string_chars(sequence)[index] = expect_char(given);
  } else {
    bytevector_bytes(sequence)[index] = (uint8_t)expect_between(given, 0, 255);
  }
}

static void fill_slice(slice part, value given) {
  for (size_t i = 0; i < part.count; i++) {
    store(part.sequence, part.start + i, given);
  }
}

static void copy_slice(value target, size_t at, slice part) {
  size_t width = element_bytes(type_of(target));
  memmove((char *)slots(target) + at * width,
          (char *)slots(part.sequence) + part.start * width,
          part.count * width);
}

static value new_sequence(size_t length) {
  return allocate((object_type)variant(), length);
}

static value make(arguments args) {
  size_t length = expect_between(args.at[0], 0, LENGTH_LIMIT - 1);
  value blank = variant() == TYPE_STRING ? character(' ') : fixnum(0);
  value made = new_sequence(length);
  fill_slice((slice){made, 0, length}, args.count == 2 ? args.at[1] : blank);
  return made;
}

static value from_arguments(arguments args) {
  value made = new_sequence(args.count);
  for (size_t i = 0; i < args.count; i++) store(made, i, args.at[i]);
  return made;
}

static value from_list(arguments args) {
  value made = new_sequence(expect_list(args.at[0]));
  size_t i = 0;
  for (value rest = args.at[0]; rest != NIL; rest = cdr(rest)) {
    store(made, i++, car(rest));
  }
  return made;
}

static value to_list(arguments args) {
  slice part = expect_slice(args.at[0], args, 1);
  value list = NIL;
  for (size_t i = part.count; i > 0; i--) {
    list = cons(element(part.sequence, part.start + i - 1), list);
  }
  return list;
}

static value length(arguments args) {
  return fixnum((int64_t)length_of(expect_sequence(args.at[0])));
}

static value get(arguments args) {
  value sequence = expect_sequence(args.at[0]);
  return element(sequence, expect_index(args.at[1], sequence));
}

static value set(arguments args) {
  value sequence = expect_sequence(args.at[0]);
  store(sequence, expect_index(args.at[1], sequence), args.at[2]);
  return UNSPECIFIED;
}

static value fill(arguments args) {
  fill_slice(expect_slice(args.at[0], args, 2), args.at[1]);
  return UNSPECIFIED;
}

static value copy(arguments args) {
  slice part = expect_slice(args.at[0], args, 1);
  value made = new_sequence(part.count);
  copy_slice(made, 0, part);
  return made;
}

static value copy_into(arguments args) {
  value target = expect_sequence(args.at[0]);
  size_t at = expect_between(args.at[1], 0, length_of(target));
  slice part = expect_slice(args.at[2], args, 3);
  if (part.count > length_of(target) - at) {
    fail("%s: the copy does not fit", current_primitive->name);
  }
  copy_slice(target, at, part);
  return UNSPECIFIED;
}

static value append(arguments args) {
  size_t total = 0;
  for (size_t i = 0; i < args.count; i++) {
    total += length_of(expect_sequence(args.at[i]));
  }
  value made = new_sequence(total);
  for (size_t i = 0, at = 0; i < args.count; at += length_of(args.at[i++])) {
    copy_slice(made, at, (slice){args.at[i], 0, length_of(args.at[i])});
  }
  return made;
}

/* clang-format off */
#define SEQUENCE(name, accessor, type)          \
  {"make-" name, make, 1, 2, type},             \
  {name, from_arguments, 0, MANY, type},        \
  {"list->" name, from_list, 1, 1, type},       \
  {name "->list", to_list, 1, 3, type},         \
  {name "-length", length, 1, 1, type},         \
  {name accessor "-ref", get, 2, 2, type},      \
  {name accessor "-set!", set, 3, 3, type},     \
  {name "-fill!", fill, 2, 4, type},            \
  {name "-copy", copy, 1, 3, type},             \
  {name "-copy!", copy_into, 3, 5, type},       \
  {name "-append", append, 0, MANY, type}
/* clang-format on */

const primitive sequence_primitives[] = {
    SEQUENCE("vector", "", TYPE_VECTOR),
    SEQUENCE("string", "", TYPE_STRING),
    SEQUENCE("bytevector", "-u8", TYPE_BYTEVECTOR),
    {"substring", copy, 2, 3, TYPE_STRING},
    {0},
};

/* The procedures written in C, and the checks that they share. Those whose
 * names begin with % are for the library alone, and may trust it. */
#ifndef SCHEME_PRIMITIVES_PRIMITIVES_H
#define SCHEME_PRIMITIVES_PRIMITIVES_H

#include "examples/scheme/runtime/calls.h"
#include "examples/scheme/runtime/errors.h"
#include "examples/scheme/runtime/objects.h"

/* Gives them all to the library. */
void define_primitives(void);

/* One table for each file; each ends with a zeroed entry. */
extern const primitive control_primitives[], io_primitives[], list_primitives[],
    number_primitives[], profile_primitives[], record_primitives[],
    sequence_primitives[], string_primitives[], system_primitives[],
    type_primitives[];

static inline int variant(void) { return current_primitive->variant; }

/* Fails with "PRIMITIVE: expected WHAT, got GIVEN". */
_Noreturn void wrong_type(value given, const char *what);
_Noreturn void wrong_object_type(value given, object_type type);

static inline value expect(value given, object_type type) {
  if (!is(given, type)) wrong_object_type(given, type);
  return given;
}

/* An exact integer from `least` to `most`. */
size_t expect_between(value given, size_t least, size_t most);
uint32_t expect_char(value given);
double expect_real(value given);

/* Returns the list's length. */
size_t expect_list(value given);

/* A string as a C string, valid until the next call. */
const char *expect_text(value given);

/* The variant of a comparison is the set of orders that it accepts. */
enum { UNORDERED = 0, LESS = 1, SAME = 2, GREATER = 4 };

#define ORDER(a, b) ((a) < (b) ? LESS : (a) > (b) ? GREATER : SAME)

/* Whether each argument stands in an accepted order to the next. */
value compare_all(arguments args, int (*order)(value a, value b));

#endif

/* Pairs and lists. Those that call procedures are in library/lists.scm. */
#include <string.h>

#include "examples/scheme/primitives/primitives.h"
#include "examples/scheme/runtime/graph.h"

static value make_pair(arguments args) { return cons(args.at[0], args.at[1]); }

static value pair_slot(arguments args) {
  return slots(expect(args.at[0], TYPE_PAIR))[variant()];
}

static value set_pair_slot(arguments args) {
  slots(expect(args.at[0], TYPE_PAIR))[variant()] = args.at[1];
  return UNSPECIFIED;
}

/* cadr and its kin follow the letters of their own names. */
static value follow_name(arguments args) {
  value part = args.at[0];
  const char *name = current_primitive->name;
  for (size_t i = strlen(name) - 2; i > 0; i--) {
    part = slots(expect(part, TYPE_PAIR))[name[i] == 'd'];
  }
  return part;
}

static value list(arguments args) { return make_list(args.at, args.count); }

static value length(arguments args) {
  return fixnum((int64_t)expect_list(args.at[0]));
}

static value reverse(arguments args) {
  expect_list(args.at[0]);
  value reversed = NIL;
  for (value rest = args.at[0]; rest != NIL; rest = cdr(rest)) {
    reversed = cons(car(rest), reversed);
  }
  return reversed;
}

static value append(arguments args) {
  list_builder joined = begin_list();
  for (size_t i = 0; i + 1 < args.count; i++) {
    expect_list(args.at[i]);
    for (value rest = args.at[i]; rest != NIL; rest = cdr(rest)) {
      list_add(&joined, car(rest));
    }
  }
  return end_list(&joined, args.count ? args.at[args.count - 1] : NIL);
}

enum { BY_ELEMENT, BY_KEY };

/* memv and assv. They serve as memq and assq, which may differ only on
 * numbers, where the standard leaves those open. */
static value search(arguments args) {
  value rest = args.at[1];
  for (size_t steps = 0; is_pair(rest); rest = cdr(rest), steps++) {
    value found = variant() == BY_KEY ? expect(car(rest), TYPE_PAIR) : rest;
    if (is_eqv(car(found), args.at[0])) return found;
    if (steps == UINT16_MAX) expect_list(rest); /* It may be a circle. */
  }
  if (rest != NIL) wrong_type(args.at[1], "a list");
  return FALSE;
}

#define PATH(name) \
  { name, follow_name, 1, 1, 0 }

const primitive list_primitives[] = {
    {"cons", make_pair, 2, 2, 0},
    {"car", pair_slot, 1, 1, 0},
    {"cdr", pair_slot, 1, 1, 1},
    {"set-car!", set_pair_slot, 2, 2, 0},
    {"set-cdr!", set_pair_slot, 2, 2, 1},
    {"list", list, 0, MANY, 0},
    {"length", length, 1, 1, 0},
    {"reverse", reverse, 1, 1, 0},
    {"append", append, 0, MANY, 0},
    {"memq", search, 2, 2, BY_ELEMENT},
    {"memv", search, 2, 2, BY_ELEMENT},
    {"assq", search, 2, 2, BY_KEY},
    {"assv", search, 2, 2, BY_KEY},
    /* clang-format off */
    PATH("caar"), PATH("cadr"), PATH("cdar"), PATH("cddr"),
    PATH("caaar"), PATH("caadr"), PATH("cadar"), PATH("caddr"),
    PATH("cdaar"), PATH("cdadr"), PATH("cddar"), PATH("cdddr"),
    PATH("caaaar"), PATH("caaadr"), PATH("caadar"), PATH("caaddr"),
    PATH("cadaar"), PATH("cadadr"), PATH("caddar"), PATH("cadddr"),
    PATH("cdaaar"), PATH("cdaadr"), PATH("cdadar"), PATH("cdaddr"),
    PATH("cddaar"), PATH("cddadr"), PATH("cdddar"), PATH("cddddr"),
    /* clang-format on */
    {0},
};

#include "examples/scheme/compiler/macros.h"

#include "examples/scheme/runtime/errors.h"
#include "examples/scheme/runtime/graph.h"
#include "examples/scheme/runtime/objects.h"

enum { MACRO_ELLIPSIS, MACRO_LITERALS, MACRO_RULES, MACRO_LEVEL, MACRO_SLOTS };

/* Matching makes a list of (variable . form). Under ellipses, a variable has a
 * repetition in place of a form: a box, which no program can write. */
enum { REPETITION_DEPTH, REPETITION_ITEMS, REPETITION_SLOTS };

typedef struct expansion {
  const scope *use;
  int64_t level;
  value literals;
  value ellipsis; /* FALSE inside (... template). */
  value aliases;  /* A list of (identifier . alias). */
} expansion;

void bad_syntax(value form) { fail_on(strip_aliases(form), "bad syntax:"); }

static value find_entry(value key, value entries) {
  for (; entries != NIL; entries = cdr(entries)) {
    if (car(car(entries)) == key) return car(entries);
  }
  return FALSE;
}

static value vector_elements(value vector) {
  return make_list(slots(vector), length_of(vector));
}

static bool is_literal(const expansion *e, value v) {
  for (value rest = e->literals; rest != NIL; rest = cdr(rest)) {
    if (car(rest) == v) return true;
  }
  return false;
}

static bool is_ellipsis(const expansion *e, value v) {
  return is_identifier(v) && strip_aliases(v) == e->ellipsis &&
         !is_literal(e, v);
}

static bool is_pattern_variable(const expansion *e, value v) {
  return is_identifier(v) && !is_literal(e, v) && !is_ellipsis(e, v) &&
         strip_aliases(v) != symbol("_");
}

/* Steps over a list's first element and its ellipses, and counts those. */
static int64_t take_element(const expansion *e, value *list) {
  int64_t count = 0;
  *list = cdr(*list);
  for (; is_pair(*list) && is_ellipsis(e, car(*list)); count++) {
    *list = cdr(*list);
  }
  return count;
}

/* Adds (variable . ellipses around it) to `found`, for each in `form`. */
static value find_variables(const expansion *e, value form, int64_t depth,
                            value found) {
  descend();
  if (is(form, TYPE_VECTOR)) form = vector_elements(form);
  while (is_pair(form)) {
    value element = car(form);
    found = find_variables(e, element, depth + take_element(e, &form), found);
  }
  ascend();
  if (!is_pattern_variable(e, form)) return found;
  return cons(cons(form, fixnum(depth)), found);
}

/* ---- Matching ---- */

static bool match(const expansion *e, value pattern, value form, value *bound);

static bool matches_literal(const expansion *e, value literal, value form) {
  if (!is_identifier(form)) return false;
  meaning wanted = resolve_at(e->use, e->level, literal);
  meaning given = resolve(e->use, form);
  return wanted.local == given.local &&
         global_name(wanted.global) == global_name(given.global);
}

static int64_t pair_count(value list) {
  int64_t count = 0;
  for (; is_pair(list); list = cdr(list)) count++;
  return count;
}

/* Matches the first `count` elements of `*forms`, and steps over them. */
static bool match_repeated(const expansion *e, value pattern, value *forms,
                           int64_t count, value *bound) {
  value matches = NIL; /* Last first. */
  for (; count > 0; count--, *forms = cdr(*forms)) {
    value one = NIL;
    if (!match(e, pattern, car(*forms), &one)) return false;
    matches = cons(one, matches);
  }
  for (value v = find_variables(e, pattern, 1, NIL); v != NIL; v = cdr(v)) {
    value name = car(car(v));
    value items = NIL;
    for (value rest = matches; rest != NIL; rest = cdr(rest)) {
      items = cons(cdr(find_entry(name, car(rest))), items);
    }
    value contents[] = {cdr(car(v)), items};
    value repetition = make_object(TYPE_BOX, contents, REPETITION_SLOTS);
    *bound = cons(cons(name, repetition), *bound);
  }
  return true;
}

static bool match_list(const expansion *e, value pattern, value form,
                       value *bound) {
  while (is_pair(pattern)) {
    value element = car(pattern);
    int64_t ellipses = take_element(e, &pattern);
    if (ellipses > 1) fail("a pattern has two ellipses in a row");
    if (ellipses == 1) {
      int64_t count = pair_count(form) - pair_count(pattern);
      if (!match_repeated(e, element, &form, count, bound)) return false;
    } else {
      if (!is_pair(form) || !match(e, element, car(form), bound)) return false;
      form = cdr(form);
    }
  }
  return match(e, pattern, form, bound);
}

static bool match(const expansion *e, value pattern, value form, value *bound) {
  if (is_pattern_variable(e, pattern)) {
    *bound = cons(cons(pattern, form), *bound);
    return true;
  }
  if (is_identifier(pattern)) {
    return !is_literal(e, pattern) || matches_literal(e, pattern, form);
  }
  if (is(pattern, TYPE_VECTOR)) {
    if (!is(form, TYPE_VECTOR)) return false;
    pattern = vector_elements(pattern);
    form = vector_elements(form);
  }
  if (!is_pair(pattern)) return is_equal(pattern, form);
  descend();
  bool matched = match_list(e, pattern, form, bound);
  ascend();
  return matched;
}

/* ---- Filling templates ---- */

static value fill(expansion *e, value template, value bound);

static value fill_identifier(expansion *e, value identifier, value bound) {
  value entry = find_entry(identifier, bound);
  if (entry == FALSE) entry = find_entry(identifier, e->aliases);
  if (entry == FALSE) {
    entry = cons(identifier, make_alias(identifier, e->level));
    e->aliases = cons(entry, e->aliases);
  }
  if (is(cdr(entry), TYPE_BOX)) {
    fail_on(strip_aliases(identifier), "a template lacks an ellipsis after");
  }
  return cdr(entry);
}

/* A list of (variable . items), for those that the outermost of `ellipses`
 * steps through: the ones too deep for the others to use up. */
static value find_cursors(const expansion *e, value template, int64_t ellipses,
                          value bound) {
  value cursors = NIL;
  for (value v = find_variables(e, template, ellipses, NIL); v != NIL;
       v = cdr(v)) {
    value entry = find_entry(car(car(v)), bound);
    if (entry == FALSE || !is(cdr(entry), TYPE_BOX)) continue;
    const value *repetition = slots(cdr(entry));
    if (fixnum_value(repetition[REPETITION_DEPTH]) >=
        fixnum_value(cdr(car(v)))) {
      cursors = cons(cons(car(entry), repetition[REPETITION_ITEMS]), cursors);
    }
  }
  if (cursors == NIL) {
    fail_on(strip_aliases(template), "a template has nothing to repeat in");
  }
  return cursors;
}

/* Binds each variable to its next item. Returns false if one has run out. */
static bool advance(value cursors, value *bound) {
  for (; cursors != NIL; cursors = cdr(cursors)) {
    value cursor = car(cursors);
    if (cdr(cursor) == NIL) return false;
    *bound = cons(cons(car(cursor), cadr(cursor)), *bound);
    slots(cursor)[1] = cddr(cursor);
  }
  return true;
}

static void fill_element(expansion *e, value template, int64_t ellipses,
                         value bound, list_builder *out) {
  if (ellipses == 0) {
    list_add(out, fill(e, template, bound));
    return;
  }
  value cursors = find_cursors(e, template, ellipses, bound);
  for (value next = bound; advance(cursors, &next); next = bound) {
    fill_element(e, template, ellipses - 1, next, out);
  }
}

static value fill_list(expansion *e, value template, value bound) {
  list_builder out = begin_list();
  while (is_pair(template)) {
    value element = car(template);
    fill_element(e, element, take_element(e, &template), bound, &out);
  }
  return end_list(&out, fill(e, template, bound));
}

static value fill_escaped(expansion *e, value template, value bound) {
  value ellipsis = e->ellipsis;
  e->ellipsis = FALSE;
  value filled = fill(e, template, bound);
  e->ellipsis = ellipsis;
  return filled;
}

static value fill(expansion *e, value template, value bound) {
  if (is_identifier(template)) return fill_identifier(e, template, bound);
  descend();
  value filled = template;
  if (is(template, TYPE_VECTOR)) {
    filled = list_to_vector(fill_list(e, vector_elements(template), bound));
  } else if (list_length(template) == 2 && is_ellipsis(e, car(template))) {
    filled = fill_escaped(e, cadr(template), bound);
  } else if (is_pair(template)) {
    filled = fill_list(e, template, bound);
  }
  ascend();
  return filled;
}

/* ---- Macros ---- */

static bool are_rules(value rules) {
  for (; rules != NIL; rules = cdr(rules)) {
    if (list_length(car(rules)) != 2 || !is_pair(car(car(rules)))) return false;
  }
  return true;
}

value make_macro(value specification, const scope *definition) {
  if (list_length(specification) < 2 ||
      strip_aliases(car(specification)) != symbol("syntax-rules")) {
    bad_syntax(specification);
  }
  value rest = cdr(specification);
  value ellipsis = symbol("...");
  if (is_identifier(car(rest))) {
    ellipsis = strip_aliases(car(rest));
    rest = cdr(rest);
  }
  if (rest == NIL || list_length(car(rest)) < 0 || !are_rules(cdr(rest))) {
    bad_syntax(specification);
  }
  value contents[] = {ellipsis, car(rest), cdr(rest),
                      fixnum(definition->level)};
  return make_object(TYPE_MACRO, contents, MACRO_SLOTS);
}

value expand_macro(value macro, value form, const scope *use) {
  expansion e = {.use = use,
                 .level = fixnum_value(slots(macro)[MACRO_LEVEL]),
                 .literals = slots(macro)[MACRO_LITERALS],
                 .ellipsis = slots(macro)[MACRO_ELLIPSIS],
                 .aliases = NIL};
  for (value rules = slots(macro)[MACRO_RULES]; rules != NIL;
       rules = cdr(rules)) {
    value rule = car(rules);
    value bound = NIL;
    if (match(&e, cdr(car(rule)), cdr(form), &bound)) {
      return fill(&e, cadr(rule), bound);
    }
  }
  bad_syntax(form);
}

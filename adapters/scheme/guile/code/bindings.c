#include "adapters/scheme/guile/code/bindings.h"

static hcen_form parent_of(const hcen_forms *forms, hcen_form form) {
  return forms->extents[form].parent;
}

static hcen_form next_of(const hcen_forms *forms, hcen_form form) {
  return forms->extents[form].next;
}

static hcen_form head_of(const hcen_forms *forms, hcen_form form) {
  return hcen_form_element(forms, form, 0);
}

/* The name in `name`, `(name value)` or `((name a) b)`. */
static hcen_form first_atom(const hcen_forms *forms, hcen_form form) {
  while (hcen_form_is_list(forms, form)) form = head_of(forms, form);
  return form;
}

static bool is_definition(const hcen_forms *forms, hcen_form form) {
  hcen_form head = head_of(forms, form);
  return hcen_form_starts_with(forms, head, "define") &&
         !hcen_form_is(forms, head, "define-module") &&
         !hcen_form_is(forms, head, "define-library");
}

static hcen_form defined_name(const hcen_forms *forms, hcen_form form) {
  return is_definition(forms, form)
             ? first_atom(forms, hcen_form_element(forms, form, 1))
             : 0;
}

/* Whether the forms in it are at top level if it is. */
static bool is_transparent(const hcen_forms *forms, hcen_form form) {
  static const char *const heads[] = {"begin", "library", "define-library",
                                      "eval-when"};
  for (size_t i = 0; i < sizeof heads / sizeof *heads; i++)
    if (hcen_form_is(forms, head_of(forms, form), heads[i])) return true;
  return false;
}

hcen_form hcen_top_level_binding(const hcen_forms *forms, const char *name) {
  for (hcen_form form = forms->count > 1; form;) {
    hcen_form defined = defined_name(forms, form);
    if (hcen_form_is(forms, defined, name)) return defined;
    if (is_transparent(forms, form)) {
      form = head_of(forms, form);
      continue;
    }
    while (form && !next_of(forms, form)) form = parent_of(forms, form);
    form = next_of(forms, form);
  }
  return 0;
}

hcen_form hcen_enclosing_definition(const hcen_forms *forms, hcen_form form) {
  hcen_form outermost = 0;
  for (; form; form = parent_of(forms, form))
    if (!is_transparent(forms, form)) outermost = form;
  return defined_name(forms, outermost);
}

/* The list of a `let` or `do` form's clauses. */
static hcen_form clauses_of(const hcen_forms *forms, hcen_form form) {
  hcen_form head = head_of(forms, form);
  if (!hcen_form_starts_with(forms, head, "let") &&
      !hcen_form_is(forms, head, "do"))
    return 0;
  hcen_form second = next_of(forms, head);
  return hcen_form_is_list(forms, second) ? second : next_of(forms, second);
}

static hcen_form parameters_of(const hcen_forms *forms, hcen_form form) {
  hcen_form head = head_of(forms, form), second = next_of(forms, head);
  bool has_some = hcen_form_starts_with(forms, head, "lambda") ||
                  is_definition(forms, form);
  return has_some && hcen_form_is_list(forms, second) ? second : 0;
}

static hcen_form name_among(const hcen_forms *forms, hcen_form list,
                            const char *name) {
  for (hcen_form each = head_of(forms, list); each; each = next_of(forms, each))
    if (hcen_form_is(forms, first_atom(forms, each), name))
      return first_atom(forms, each);
  return 0;
}

static hcen_form bound_by(const hcen_forms *forms, hcen_form form,
                          const char *name) {
  for (hcen_form each = head_of(forms, form); each; each = next_of(forms, each))
    if (hcen_form_is(forms, defined_name(forms, each), name))
      return defined_name(forms, each);
  hcen_form clauses = clauses_of(forms, form);
  return name_among(forms, clauses ? clauses : parameters_of(forms, form),
                    name);
}

hcen_form hcen_local_binding(const hcen_forms *forms, hcen_form form,
                             const char *name) {
  for (; form; form = parent_of(forms, form)) {
    hcen_form bound = bound_by(forms, form, name);
    if (bound && !is_transparent(forms, form)) return bound;
  }
  return 0;
}

hcen_form hcen_binding_of_value(const hcen_forms *forms, hcen_form form) {
  while (form && (form = parent_of(forms, form)) != 0) {
    hcen_form outer = parent_of(forms, form);
    if (!outer || parameters_of(forms, form)) return 0;
    if (is_definition(forms, form))
      return is_transparent(forms, outer) ? 0 : defined_name(forms, form);
    if (clauses_of(forms, parent_of(forms, outer)) == outer)
      return first_atom(forms, form);
  }
  return 0;
}

/* A constructor's arguments come before the fields' own clauses, and an
 * accessor may have a field's name, so only the start of a clause counts. */
hcen_form hcen_field_binding(const hcen_forms *forms, hcen_form type,
                             const char *name) {
  hcen_form definition = parent_of(forms, type);
  while (definition && !is_definition(forms, definition))
    definition = parent_of(forms, definition);
  for (hcen_form each = hcen_form_element(forms, definition, 3); each;
       each = next_of(forms, each))
    if (hcen_form_is(forms, first_atom(forms, each), name))
      return first_atom(forms, each);
  return 0;
}

bool hcen_declares_module(const hcen_forms *forms) {
  for (hcen_form form = forms->count > 1; form; form = next_of(forms, form)) {
    hcen_form head = head_of(forms, form);
    if (hcen_form_is(forms, head, "define-module") ||
        hcen_form_is(forms, head, "define-library") ||
        hcen_form_is(forms, head, "library"))
      return true;
  }
  return false;
}

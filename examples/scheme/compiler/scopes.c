#include "examples/scheme/compiler/scopes.h"

#include "examples/scheme/runtime/errors.h"
#include "examples/scheme/runtime/memory.h"
#include "examples/scheme/runtime/objects.h"

enum { ALIAS_ORIGINAL, ALIAS_LEVEL, ALIAS_SLOTS };

static scope *new_scope(scope *outer, int64_t level, function *owner) {
  scope *made = tree_allocate(sizeof *made);
  *made = (scope){.outer = outer, .level = level, .function = owner};
  return made;
}

scope *top_scope(function *whole, name_space space) {
  return new_scope(NULL, space, whole);
}

scope *inner_scope(scope *outer, function *owner) {
  return new_scope(outer, outer->outer ? outer->level + 1 : NAME_SPACES, owner);
}

variable *find_variable(const scope *in, value identifier) {
  variable *found = in->variables;
  while (found && found->name != identifier) found = found->next;
  return found;
}

variable *bind_variable(scope *in, value identifier) {
  if (!is_identifier(identifier)) {
    fail_on(strip_aliases(identifier), "expected a variable's name, got");
  }
  if (find_variable(in, identifier)) {
    fail_on(strip_aliases(identifier), "bound twice:");
  }
  variable **end = &in->variables;
  while (*end) end = &(*end)->next;
  *end = tree_allocate(sizeof **end);
  **end = (variable){.name = identifier,
                     .site = current_site,
                     .macro = FALSE,
                     .owner = in->function,
                     .is_ready = true};
  return *end;
}

meaning resolve_at(const scope *in, int64_t level, value identifier) {
  for (;;) {
    while (in->outer && in->level > level) in = in->outer;
    const scope *searched = in;
    for (; searched->outer; searched = searched->outer) {
      variable *found = find_variable(searched, identifier);
      if (found) return (meaning){.local = found};
    }
    if (!is(identifier, TYPE_ALIAS)) {
      int64_t space = level == LIBRARY ? LIBRARY : searched->level;
      return (meaning){.global = global_named(identifier, (name_space)space)};
    }
    level = fixnum_value(slots(identifier)[ALIAS_LEVEL]);
    identifier = slots(identifier)[ALIAS_ORIGINAL];
  }
}

meaning resolve(const scope *in, value identifier) {
  return resolve_at(in, in->level, identifier);
}

value syntax_named(const scope *in, value head) {
  if (!is_identifier(head)) return FALSE;
  meaning meant = resolve(in, head);
  value found =
      meant.local ? meant.local->macro : globals[meant.global].contents;
  return is(found, TYPE_MACRO) || is(found, TYPE_SPECIAL_FORM) ? found : FALSE;
}

bool is_identifier(value v) { return is(v, TYPE_SYMBOL) || is(v, TYPE_ALIAS); }

value make_alias(value identifier, int64_t level) {
  value contents[] = {identifier, fixnum(level)};
  return make_object(TYPE_ALIAS, contents, ALIAS_SLOTS);
}

/* Quoted data may be of any depth, so this keeps its own stack. */
static bool contains_alias(value form) {
  static ARRAY(value) waiting;
  waiting.count = 0;
  APPEND(waiting, form);
  while (waiting.count > 0) {
    value next = waiting.items[--waiting.count];
    if (is(next, TYPE_ALIAS)) return true;
    if (!is_pair(next) && !is(next, TYPE_VECTOR)) continue;
    for (size_t i = length_of(next); i > 0; i--) {
      APPEND(waiting, slots(next)[i - 1]);
    }
  }
  return false;
}

static value strip_list(value list) {
  list_builder stripped = begin_list();
  for (; is_pair(list); list = cdr(list)) {
    list_add(&stripped, strip_aliases(car(list)));
  }
  return end_list(&stripped, strip_aliases(list));
}

value strip_aliases(value form) {
  while (is(form, TYPE_ALIAS)) form = slots(form)[ALIAS_ORIGINAL];
  if (!is_object(form) || !contains_alias(form)) return form;
  descend();
  value stripped =
      is_pair(form)
          ? strip_list(form)
          : list_to_vector(strip_list(make_list(slots(form), length_of(form))));
  ascend();
  return stripped;
}

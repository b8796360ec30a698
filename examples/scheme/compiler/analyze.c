#include "examples/scheme/compiler/analyze.h"

#include "examples/scheme/compiler/compiler.h"
#include "examples/scheme/compiler/macros.h"
#include "examples/scheme/runtime/code.h"
#include "examples/scheme/runtime/errors.h"
#include "examples/scheme/runtime/objects.h"

enum { MOST_EXPANSIONS = 10000 };

context locate(context c, site_id form) {
  if (c.has_sites && form != NO_SITE && form != c.form) {
    site_info info = *site_at(form);
    info.enclosing = c.enclosing;
    info.procedure = c.scope->function->site;
    c.form = form;
    c.site = c.enclosing = site_add(info);
  }
  current_site = c.form;
  return c;
}

node *make_node(context c, node_kind kind, node *children) {
  node *made = tree_allocate(sizeof *made);
  *made = (node){.kind = kind, .site = c.site, .children = children};
  return made;
}

node *make_constant(context c, value constant) {
  node *made = make_node(c, NODE_CONSTANT, NULL);
  made->constant = constant;
  return made;
}

node *make_reference(context c, variable *referred) {
  if (!referred->is_ready) referred->is_boxed = true;
  node *made = make_node(c, NODE_LOCAL, NULL);
  made->variable = referred;
  return made;
}

static node *analyze_variable(context c, value identifier) {
  if (syntax_named(c.scope, identifier) != FALSE) {
    fail_on(strip_aliases(identifier), "syntax used as a variable:");
  }
  meaning meant = resolve(c.scope, identifier);
  if (meant.local) return make_reference(c, meant.local);
  node *made = make_node(c, NODE_GLOBAL, NULL);
  made->global = meant.global;
  return made;
}

/* Returns the first node; the others follow it. */
static node *analyze_each(context c, value forms) {
  node *first = NULL;
  for (node **end = &first; forms != NIL; forms = cdr(forms)) {
    *end = analyze_element(c, forms);
    end = &(*end)->next;
  }
  return first;
}

static node *analyze_quote(context c, value form) {
  return make_constant(c, strip_aliases(cadr(form)));
}

static node *analyze_if(context c, value form) {
  node *test = analyze_each(c, cdr(form));
  if (!test->next->next) test->next->next = make_constant(c, UNSPECIFIED);
  return make_node(c, NODE_IF, test);
}

static node *analyze_set(context c, value form) {
  if (!is_identifier(cadr(form))) bad_syntax(form);
  node *target = analyze_variable(c, cadr(form));
  if (target->kind == NODE_LOCAL) target->variable->is_boxed = true;
  target->kind = target->kind == NODE_LOCAL ? NODE_SET_LOCAL : NODE_SET_GLOBAL;
  target->children = analyze_element(c, cddr(form));
  return target;
}

static node *analyze_begin(context c, value form) {
  if (cdr(form) == NIL) return make_constant(c, UNSPECIFIED);
  return make_node(c, NODE_SEQUENCE, analyze_each(c, cdr(form)));
}

static const struct {
  const char *name;
  node *(*analyze)(context c, value form);
  int64_t shortest, longest;
} special_forms[NOT_SPECIAL] = {
    [FORM_QUOTE] = {"quote", analyze_quote, 2, 2},
    [FORM_IF] = {"if", analyze_if, 3, 4},
    [FORM_SET] = {"set!", analyze_set, 3, 3},
    [FORM_BEGIN] = {"begin", analyze_begin, 1, MANY},
    [FORM_LAMBDA] = {"lambda", analyze_lambda, 3, MANY},
    [FORM_LET] = {"let", analyze_let, 3, MANY},
    [FORM_DEFINE] = {"define", analyze_define, 3, MANY},
    [FORM_DEFINE_SYNTAX] = {"define-syntax", analyze_define_syntax, 3, 3},
    [FORM_LET_SYNTAX] = {"let-syntax", analyze_let_syntax, 3, MANY},
    [FORM_LETREC_SYNTAX] = {"letrec-syntax", analyze_letrec_syntax, 3, MANY},
};

void define_special_forms(void) {
  for (special_form kind = 0; kind < NOT_SPECIAL; kind++) {
    value number = fixnum(kind);
    define_in_library(special_forms[kind].name,
                      make_object(TYPE_SPECIAL_FORM, &number, 1));
  }
}

static special_form check_special_form(value keyword, value form) {
  special_form kind = (special_form)fixnum_value(slots(keyword)[0]);
  int64_t length = list_length(form);
  if (length < special_forms[kind].shortest ||
      length > special_forms[kind].longest) {
    bad_syntax(form);
  }
  return kind;
}

special_form expand_head(context *c, value *form) {
  for (int expansions = 0; is_pair(*form); expansions++) {
    *c = locate(*c, site_of(*form));
    value keyword = syntax_named(c->scope, car(*form));
    if (keyword == FALSE) break;
    if (is(keyword, TYPE_SPECIAL_FORM)) {
      return check_special_form(keyword, *form);
    }
    if (expansions == MOST_EXPANSIONS) fail("a macro expands without end");
    *form = expand_macro(keyword, *form, c->scope);
  }
  return NOT_SPECIAL;
}

static node *analyze_plain(context c, value form) {
  if (is_identifier(form)) return analyze_variable(c, form);
  if (!is_pair(form) && form != NIL) {
    return make_constant(c, strip_aliases(form));
  }
  if (list_length(form) < 1) bad_syntax(form);
  return make_node(c, NODE_CALL, analyze_each(c, form));
}

node *analyze(context c, value form) {
  current_site = c.form;
  descend();
  special_form kind = expand_head(&c, &form);
  node *made = kind == NOT_SPECIAL ? analyze_plain(c, form)
                                   : special_forms[kind].analyze(c, form);
  ascend();
  return made;
}

node *analyze_element(context c, value pair) {
  return analyze(is_identifier(car(pair)) ? locate(c, site_of(pair)) : c,
                 car(pair));
}

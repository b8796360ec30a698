/* The special forms that bind variables, and bodies with their definitions. */
#include "examples/scheme/compiler/analyze.h"
#include "examples/scheme/compiler/macros.h"
#include "examples/scheme/runtime/errors.h"
#include "examples/scheme/runtime/objects.h"

/* What a lambda is bound to. */
typedef struct binding {
  value name;      /* An identifier, or FALSE. */
  variable *local; /* Set if the lambda's body can see it. */
  bool is_loop;
} binding;

static node *analyze_body(context c, value forms);

static context enter_scope(context c) {
  c.scope = inner_scope(c.scope, c.scope->function);
  return c;
}

static node *make_let(context inner, node *body) {
  node *made = make_node(inner, NODE_LET, body);
  made->variable = inner.scope->variables;
  return made;
}

static node *make_definition(context c, variable *defined, node *initial) {
  node *made = make_node(c, NODE_SET_LOCAL, initial);
  made->variable = defined;
  defined->is_ready = true;
  return made;
}

/* ---- Lambdas ---- */

/* Gives the function a site, and returns the context of its body. */
static context enter_function(context c, function *made, bool is_loop) {
  c.scope = inner_scope(c.scope, made);
  if (!c.has_sites) return c;
  site_info outside = *site_at(c.site);
  site_info inside = outside;
  outside.is_lambda = true;
  outside.is_loop = is_loop;
  outside.is_named = made->name != FALSE;
  if (outside.is_named) outside.name = symbol_number(made->name);
  made->site = inside.procedure = site_add(outside);
  c.enclosing = inside.enclosing = NO_SITE;
  c.site = site_add(inside);
  return c;
}

static node *make_lambda(context c, value formals, value body, binding bound) {
  function *made = tree_allocate(sizeof *made);
  made->name = strip_aliases(bound.name);
  if (bound.local) {
    bound.local->self = made;
    bound.local->is_ready = true;
  }
  current_site = c.form;
  context inner = enter_function(c, made, bound.is_loop);
  for (; is_pair(formals); formals = cdr(formals), made->required++) {
    bind_variable(inner.scope, car(formals));
  }
  made->takes_rest = formals != NIL;
  if (made->takes_rest) bind_variable(inner.scope, formals);
  made->parameters = inner.scope->variables;
  made->body = analyze_body(inner, body);
  node *lambda = make_node(c, NODE_LAMBDA, NULL);
  lambda->function = made;
  return lambda;
}

node *analyze_lambda(context c, value form) {
  return make_lambda(c, cadr(form), cddr(form), (binding){.name = FALSE});
}

/* Like analyze_element, but a lambda there takes the binding's name. */
static node *analyze_bound(context c, value pair, binding bound) {
  value form = car(pair);
  if (!is_pair(form)) return analyze_element(c, pair);
  if (expand_head(&c, &form) != FORM_LAMBDA) return analyze(c, form);
  return make_lambda(c, cadr(form), cddr(form), bound);
}

/* ---- Let ---- */

/* Checks that `clauses` is a list of (name form). */
static void check_clauses(value clauses, value form) {
  if (list_length(clauses) < 0) bad_syntax(form);
  for (; clauses != NIL; clauses = cdr(clauses)) {
    if (list_length(car(clauses)) != 2) bad_syntax(form);
  }
}

/* (let name ((variable initial) ...) body ...) calls a local procedure. */
static node *analyze_named_let(context c, value form) {
  value clauses = car(cddr(form));
  check_clauses(clauses, form);
  node *call = make_node(c, NODE_CALL, NULL);
  node *initials = NULL;
  list_builder formals = begin_list();
  for (node **end = &initials; clauses != NIL; clauses = cdr(clauses)) {
    list_add(&formals, car(car(clauses)));
    *end = analyze_element(c, cdr(car(clauses)));
    end = &(*end)->next;
  }
  context inner = enter_scope(c);
  variable *loop = bind_variable(inner.scope, cadr(form));
  node *lambda = make_lambda(inner, formals.list, cdr(cddr(form)),
                             (binding){loop->name, loop, .is_loop = true});
  node *steps = make_definition(inner, loop, lambda);
  steps->next = make_reference(inner, loop);
  call->children = make_let(inner, make_node(inner, NODE_SEQUENCE, steps));
  call->children->next = initials;
  return call;
}

node *analyze_let(context c, value form) {
  if (is_identifier(cadr(form))) return analyze_named_let(c, form);
  check_clauses(cadr(form), form);
  context inner = enter_scope(c);
  for (value rest = cadr(form); rest != NIL; rest = cdr(rest)) {
    current_site = c.form;
    variable *bound = bind_variable(inner.scope, car(car(rest)));
    bound->initial =
        analyze_bound(c, cdr(car(rest)), (binding){.name = bound->name});
  }
  return make_let(inner, analyze_body(inner, cddr(form)));
}

static node *bind_syntax(context inner, value form, const scope *definition) {
  check_clauses(cadr(form), form);
  for (value rest = cadr(form); rest != NIL; rest = cdr(rest)) {
    value macro = make_macro(cadr(car(rest)), definition);
    bind_variable(inner.scope, car(car(rest)))->macro = macro;
  }
  return analyze_body(inner, cddr(form));
}

node *analyze_let_syntax(context c, value form) {
  return bind_syntax(enter_scope(c), form, c.scope);
}

node *analyze_letrec_syntax(context c, value form) {
  context inner = enter_scope(c);
  return bind_syntax(inner, form, inner.scope);
}

/* ---- Definitions ---- */

static value defined_name(value form) {
  value target = cadr(form);
  value name = is_pair(target) ? car(target) : target;
  if (!is_identifier(name) || (!is_pair(target) && list_length(form) != 3)) {
    bad_syntax(form);
  }
  return name;
}

static node *analyze_defined_value(context c, value form, variable *local) {
  binding bound = {.name = defined_name(form), .local = local};
  if (!is_pair(cadr(form))) return analyze_bound(c, cddr(form), bound);
  return make_lambda(c, cdr(cadr(form)), cddr(form), bound);
}

/* Bodies take their own definitions, so any other must be at the top level. */
static global_id defined_global(context c, value name) {
  if (c.scope->outer) {
    fail_on(strip_aliases(name), "a definition is not allowed here:");
  }
  return resolve(c.scope, name).global;
}

node *analyze_define(context c, value form) {
  value name = defined_name(form);
  node *made = make_node(c, NODE_DEFINE_GLOBAL, NULL);
  made->global = defined_global(c, name);
  if (syntax_named(c.scope, name) != FALSE) {
    globals[made->global].contents = UNDEFINED;
  }
  made->children = analyze_defined_value(c, form, NULL);
  return made;
}

node *analyze_define_syntax(context c, value form) {
  if (!is_identifier(cadr(form))) bad_syntax(form);
  global_id global = defined_global(c, cadr(form));
  value macro = make_macro(car(cddr(form)), c.scope);
  globals[global].contents = macro;
  globals[global].definition = c.site;
  return make_constant(c, UNSPECIFIED);
}

/* ---- Bodies ---- */

/* A body's forms can see all its definitions, so those are found first. */
typedef struct body_form {
  struct body_form *next;
  context context;
  value form;
  variable *defines;
} body_form;

static variable *declare(scope *body, value name) {
  variable *earlier = find_variable(body, name);
  if (earlier && earlier->macro == FALSE) {
    earlier->is_boxed = true; /* A second definition assigns. */
    return earlier;
  }
  variable *declared = bind_variable(body, name);
  declared->is_ready = false;
  return declared;
}

/* Appends to the list that ends at `end`, and returns its new end. */
static body_form **scan_body(context body, value forms, body_form **end) {
  descend();
  for (; forms != NIL; forms = cdr(forms)) {
    value form = car(forms);
    context c = is_identifier(form) ? locate(body, site_of(forms)) : body;
    special_form kind = expand_head(&c, &form);
    if (kind == FORM_BEGIN) {
      end = scan_body(c, cdr(form), end);
    } else if (kind == FORM_DEFINE_SYNTAX) {
      value macro = make_macro(car(cddr(form)), c.scope);
      bind_variable(c.scope, cadr(form))->macro = macro;
    } else {
      body_form *found = *end = tree_allocate(sizeof *found);
      *found = (body_form){.context = c, .form = form};
      if (kind == FORM_DEFINE) {
        found->defines = declare(c.scope, defined_name(form));
      }
      end = &found->next;
    }
  }
  ascend();
  return end;
}

static node *analyze_body_form(const body_form *f) {
  if (!f->defines) return analyze(f->context, f->form);
  descend();
  node *initial = analyze_defined_value(f->context, f->form, f->defines);
  ascend();
  return make_definition(f->context, f->defines, initial);
}

static node *analyze_body(context c, value forms) {
  context inner = enter_scope(c);
  body_form *found = NULL;
  scan_body(inner, forms, &found);
  if (!found) {
    current_site = c.form;
    fail("a body needs an expression");
  }
  node *sequence = make_node(inner, NODE_SEQUENCE, NULL);
  for (node **end = &sequence->children; found; found = found->next) {
    *end = analyze_body_form(found);
    end = &(*end)->next;
  }
  return make_let(inner, sequence);
}

#include "examples/scheme/compiler/compiler.h"

#include "examples/scheme/compiler/analyze.h"
#include "examples/scheme/compiler/generate.h"
#include "examples/scheme/runtime/objects.h"

value compile(value form, name_space space, bool has_sites) {
  site_id site = current_site;
  function *whole = begin_compilation();
  context top = {.scope = top_scope(whole, space),
                 .has_sites = has_sites,
                 .form = has_sites ? NO_SITE : site};
  whole->body = analyze(locate(top, site), form);
  current_site = site;
  value code = generate(whole);
  current_site = site;
  return make_object(TYPE_CLOSURE, &code, 1);
}

#include "adapters/lua/heap/names.h"

#include <stdio.h>
#include <string.h>

static const hcen_lua_place NOWHERE;

static const char *const KIND_NAMES[HCEN_LUA_KINDS] = {
    "string", "table", "function", "userdata", "thread", "code", "cdata"};

uint64_t hcen_lua_intern(hcen_recorder *recorder, hcen_name name,
                         hcen_lua_place place) {
  name.size = sizeof name;
  name.file = place.file;
  name.origin = place.origin;
  name.line = place.file && place.line > 0 ? (uint64_t)place.line : 0;
  return hcen_intern(recorder, &name);
}

/* ---- Objects ---- */

static uint64_t identify(hcen_lua_names *names, hcen_lua_kind kind,
                         const char *name, const char *type,
                         hcen_lua_place place) {
  static const char *const owns_native[] = {"owns", "native", NULL};
  bool is_foreign = kind == HCEN_LUA_USERDATA || kind == HCEN_LUA_CDATA;
  hcen_name identity = {.name = name,
                        .kind = KIND_NAMES[kind],
                        .type = type ? type : KIND_NAMES[kind],
                        .more = is_foreign ? owns_native : NULL};
  return hcen_lua_intern(names->recorder, identity, place);
}

uint64_t hcen_lua_identify_instance(hcen_lua_names *names, const void *object,
                                    const void *metatable) {
  hcen_lua_kind kind = hcen_lua_kind_of(object);
  if (!names->recorder) return names->plain[kind];
  hcen_lua_class found =
      hcen_lua_find_class(&names->classes, object, metatable);
  return found.name ? identify(names, kind, found.name, found.name, found.place)
                    : names->plain[kind];
}

uint64_t hcen_lua_identify_closure(hcen_lua_names *names, const void *code) {
  char name[HCEN_LUA_NAME_SIZE];
  hcen_lua_spell_function(names->program, code, name);
  return identify(
      names, HCEN_LUA_FUNCTION, name, NULL,
      hcen_lua_place_in(names->program, code, hcen_lua_read_code(code).line));
}

uint64_t hcen_lua_identify_code(hcen_lua_names *names, const void *code) {
  char chunk[HCEN_LUA_LONGEST_WORD], name[HCEN_LUA_NAME_SIZE];
  hcen_lua_spell_chunk(names->program, code, chunk);
  (void)snprintf(name, sizeof name, "compiled code <%s>", chunk);
  return identify(names, HCEN_LUA_CODE, name, NULL,
                  hcen_lua_place_in(names->program, code, 0));
}

/* ---- Links ---- */

static uint64_t make_link(hcen_lua_names *names, const char *text,
                          const char *role, hcen_lua_place place) {
  return hcen_lua_intern(
      names->recorder, (hcen_name){.name = text, .kind = "path", .role = role},
      place);
}

static bool is_identifier(const char *name) {
  static const char allowed[] =
      "0123456789_abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
  return name[0] > '9' && name[strspn(name, allowed)] == '\0';
}

uint64_t hcen_lua_link_field(hcen_lua_names *names, hcen_lua_string key,
                             hcen_lua_place place) {
  char text[HCEN_LUA_NAME_SIZE];
  (void)snprintf(text, sizeof text,
                 is_identifier(key.text) ? ".%s" : "[\"%s\"]", key.text);
  return make_link(names, text, "field", place);
}

uint64_t hcen_lua_link_variable(hcen_lua_names *names, hcen_lua_scope scope,
                                const char *name, hcen_lua_place place) {
  static const char *const brackets[][2] = {
      [HCEN_LUA_UPVALUE] = {"<upvalue ", ">"},
      [HCEN_LUA_LOCAL] = {"<local ", ">"},
      [HCEN_LUA_ROOT_LOCAL] = {"local ", ""}};
  char text[HCEN_LUA_NAME_SIZE];
  (void)snprintf(text, sizeof text, "%s%s%s", brackets[scope][0],
                 hcen_lua_shown_name(names->program, name), brackets[scope][1]);
  return make_link(names, text, "variable", place);
}

void hcen_lua_names_open(hcen_lua_names *names) {
  static const struct {
    const char *text, *role;
  } links[HCEN_LUA_LINKS] = {
      [HCEN_LUA_TO_ELEMENT] = {"[*]", "key"},
      [HCEN_LUA_TO_KEY] = {"<key>", "key"},
      [HCEN_LUA_TO_METATABLE] = {"<metatable>", NULL},
      [HCEN_LUA_TO_USER_VALUE] = {"<uservalue>", NULL},
      [HCEN_LUA_TO_C_UPVALUE] = {"<upvalue>", NULL},
      [HCEN_LUA_TO_ENVIRONMENT] = {"<environment>", NULL},
      [HCEN_LUA_TO_CODE] = {"<code>", NULL},
      [HCEN_LUA_TO_TEMPORARY] = {"<stack>", NULL},
      [HCEN_LUA_TO_REST] = {"...", NULL},
      [HCEN_LUA_FROM_GLOBALS] = {"_G", "root"},
      [HCEN_LUA_FROM_REGISTRY] = {"registry", "root"},
      [HCEN_LUA_FROM_METATABLES] = {"metatables", "root"},
      [HCEN_LUA_FROM_STACK] = {"stack", "root"},
      [HCEN_LUA_FROM_COROUTINE] = {"coroutine", "root"},
      [HCEN_LUA_FROM_RUNTIME] = {"runtime", "root"}};
  for (size_t i = 0; i < HCEN_LUA_LINKS; i++)
    names->links[i] = make_link(names, links[i].text, links[i].role, NOWHERE);
  names->plain_values =
      identify(names, HCEN_LUA_TABLE, "numbers in tables", NULL, NOWHERE);
  for (hcen_lua_kind kind = 0; kind < HCEN_LUA_KINDS; kind++)
    names->plain[kind] =
        identify(names, kind,
                 kind == HCEN_LUA_FUNCTION ? "C function" : KIND_NAMES[kind],
                 NULL, NOWHERE);
}

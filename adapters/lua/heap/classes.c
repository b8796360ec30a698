#include "adapters/lua/heap/classes.h"

#include <stdio.h>
#include <string.h>

#include "adapters/lua/heap/survey.h"

/* Each search of a table reads all of it. */
enum { LARGEST_CLASS = 1024 };

/* How well a name fits a class. */
typedef enum fit { NO_FIT, ANY_NAME, MODULE_NAME, CAPITALISED } fit;

typedef struct candidate {
  const char *name;
  fit fit;
} candidate;

static const void *field_of(const void *table, const char *key,
                            hcen_lua_kind kind) {
  if (!table || hcen_lua_read_table(table).entry_count > LARGEST_CLASS)
    return NULL;
  const hcen_lua_value *value = hcen_lua_field(table, key);
  return value ? hcen_lua_typed(value, kind) : NULL;
}

static bool has_methods(const void *table) {
  return field_of(table, "__index", HCEN_LUA_TABLE) ||
         field_of(table, "__index", HCEN_LUA_FUNCTION) ||
         field_of(table, "__gc", HCEN_LUA_FUNCTION);
}

/* ---- Names that a class gives itself ---- */

static const char *word_in(hcen_lua_classes *classes, const void *table,
                           const char *key) {
  const void *string = field_of(table, key, HCEN_LUA_STRING);
  if (!string) return NULL;
  hcen_lua_string name = hcen_lua_read_string(string);
  return name.length &&
                 hcen_lua_may_show(classes->program, name.text, name.length)
             ? name.text
             : NULL;
}

/* Lua itself prints it in messages, and C code sets it, so it need be no word.
 */
static const char *standard_name(const void *metatable) {
  const hcen_lua_value *value = hcen_lua_field(metatable, "__name");
  const void *string = value ? hcen_lua_typed(value, HCEN_LUA_STRING) : NULL;
  const char *name = string ? hcen_lua_read_string(string).text : "";
  return name[0] ? name : NULL;
}

static const void *middleclass_of(const void *object, const void *metatable) {
  if (hcen_lua_kind_of(object) != HCEN_LUA_TABLE) return NULL;
  const void *class = field_of(object, "class", HCEN_LUA_TABLE);
  return field_of(class, "__instanceDict", HCEN_LUA_TABLE) == metatable ? class
                                                                        : NULL;
}

static const char *own_name(hcen_lua_classes *classes, const void *object,
                            const void *metatable) {
  const char *name = standard_name(metatable);
  if (!name && field_of(metatable, "_class", HCEN_LUA_TABLE))
    name = word_in(classes, metatable, "_name");
  return name ? name
              : word_in(classes, middleclass_of(object, metatable), "name");
}

/* ---- Names of what holds a class ---- */

static fit fit_of(const char *name, hcen_lua_naming naming) {
  static const char *const relations[] = {"self",  "class",  "_class",
                                          "cls",   "super",  "base",
                                          "_base", "parent", "_parent"};
  if (name[0] >= 'A' && name[0] <= 'Z' && name[1]) return CAPITALISED;
  if (naming != HCEN_LUA_BY_CODE) return MODULE_NAME;
  for (size_t i = 0; i < sizeof relations / sizeof *relations; i++)
    if (strcmp(name, relations[i]) == 0) return NO_FIT;
  return strncmp(name, "__", 2) == 0 ? NO_FIT : ANY_NAME;
}

static void consider(void *context, const void *table, const char *name,
                     hcen_lua_naming naming) {
  hcen_lua_classes *classes = context;
  fit offered = fit_of(name, naming);
  candidate *best = hcen_lua_find(&classes->candidates, (uintptr_t)table);
  if (best ? offered < best->fit ||
                 (offered == best->fit && strcmp(name, best->name) >= 0)
           : offered == NO_FIT)
    return;
  /* A key of the registry may be data, unless it names a metatable. */
  bool must_have_methods = offered == ANY_NAME || naming == HCEN_LUA_BY_HOST;
  if (must_have_methods && !has_methods(table)) return;
  best = hcen_lua_obtain(&classes->candidates, (uintptr_t)table, sizeof *best);
  if (best) *best = (candidate){name, offered};
}

static candidate candidate_for(hcen_lua_classes *classes, const void *table) {
  hcen_lua_birth *birth = hcen_lua_birth_of(classes->births, table);
  if (birth && birth->class_fit)
    return (candidate){birth->class_name, birth->class_fit};
  if (!table) return (candidate){NULL, NO_FIT};
  if (!classes->has_surveyed) {
    classes->has_surveyed = true;
    hcen_lua_survey(&(hcen_lua_survey_config){.main = classes->main,
                                              .running = classes->running,
                                              .program = classes->program,
                                              .take = consider,
                                              .context = classes});
  }
  const candidate *found =
      hcen_lua_find(&classes->candidates, (uintptr_t)table);
  if (found && birth) {
    (void)snprintf(birth->class_name, sizeof birth->class_name, "%s",
                   found->name);
    birth->class_fit = found->fit;
  }
  return found ? *found : (candidate){NULL, NO_FIT};
}

static hcen_lua_class class_at(const hcen_lua_classes *classes,
                               const char *name, const void *table) {
  const hcen_lua_place *place = hcen_lua_birthplace(classes->births, table);
  return (hcen_lua_class){name, place ? *place : (hcen_lua_place){0}};
}

hcen_lua_class hcen_lua_find_class(hcen_lua_classes *classes,
                                   const void *object, const void *metatable) {
  const char *name = own_name(classes, object, metatable);
  if (name) return class_at(classes, name, metatable);
  const void *methods = field_of(metatable, "__index", HCEN_LUA_TABLE);
  if (!methods && field_of(metatable, "__mode", HCEN_LUA_STRING))
    return (hcen_lua_class){0};
  /* With setmetatable({}, {__index = Base}), the class is Base. */
  candidate own = candidate_for(classes, metatable);
  candidate inherited = candidate_for(classes, methods);
  return inherited.fit > own.fit ? class_at(classes, inherited.name, methods)
                                 : class_at(classes, own.name, metatable);
}

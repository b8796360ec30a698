#include "adapters/scheme/guile/heap/modules.h"

#include <limits.h>
#include <stdio.h>

#include "adapters/scheme/guile/code/bindings.h"
#include "adapters/scheme/guile/code/vocabulary.h"
#include "adapters/scheme/guile/heap/blocks.h"
#include "adapters/scheme/guile/memory.h"
#include "adapters/scheme/guile/threads/threads.h"

static SCM root_module, top_module, core_interface, parameter_type,
    autoload_kind;
static struct { size_t name, kind, submodules, interface, file; } field;

static size_t place_of(const char *name, SCM fields) {
  SCM rest = scm_memq(scm_from_utf8_symbol(name), fields);
  return (size_t)(scm_ilength(fields) - scm_ilength(rest));
}

void hcen_guile_modules_start(void) {
  SCM fields = scm_call_1(scm_c_public_ref("guile", "record-type-fields"),
                          scm_c_public_ref("guile", "module-type"));
  root_module = scm_call_2(scm_c_public_ref("guile", "resolve-module"), SCM_EOL,
                           SCM_BOOL_F);
  top_module = scm_c_resolve_module("guile-user");
  core_interface = scm_c_public_ref("guile", "the-scm-module");
  parameter_type = scm_c_public_ref("guile", "<parameter>");
  autoload_kind = scm_gc_protect_object(scm_from_utf8_symbol("autoload"));
  field.name = place_of("name", fields);
  field.kind = place_of("kind", fields);
  field.submodules = place_of("submodules", fields);
  field.interface = place_of("public-interface", fields);
  field.file = place_of("filename", fields);
}

/* ---- Reading ---- */

/* Another thread may be changing the table, but frees nothing. */
static void for_each_entry(SCM table, void (*visit)(void *, SCM, SCM),
                           void *context) {
  if (!SCM_HASHTABLE_P(table)) return;
  SCM buckets = SCM_HASHTABLE_VECTOR(table);
  for (size_t i = 0; i < SCM_SIMPLE_VECTOR_LENGTH(buckets); i++)
    for (SCM rest = SCM_SIMPLE_VECTOR_REF(buckets, i); scm_is_pair(rest);
         rest = SCM_CDR(rest))
      visit(context, SCM_CAAR(rest), SCM_CDAR(rest));
}

typedef struct module_reader {
  hcen_guile_modules *modules;
  hcen_word_table seen;
  const hcen_guile_module *module;
} module_reader;

static void add_module(void *context, SCM name, SCM object) {
  (void)name;
  module_reader *reader = context;
  hcen_guile_modules *all = reader->modules;
  if (!SCM_MODULEP(object) || hcen_word_get(&reader->seen, SCM_UNPACK(object)))
    return;
  if (!hcen_word_set(&reader->seen, SCM_UNPACK(object), 1) ||
      !HCEN_MAKE_ROOM(all->items, all->count, all->capacity)) {
    all->incomplete = true;
    return;
  }
  hcen_guile_module module = {
      .object = object,
      .interface = SCM_STRUCT_SLOT_REF(object, field.interface)};
  char path[PATH_MAX];
  if (hcen_guile_text(SCM_STRUCT_SLOT_REF(object, field.file), path,
                      sizeof path))
    module.file = hcen_guile_file_named(path);
  if (module.file) module.origin = module.file->origin;
  if (scm_is_eq(object, scm_the_root_module()) ||
      scm_is_eq(object, root_module))
    module.origin = HCEN_GUILE_RUNTIME;
  all->items[all->count++] = module;
}

static SCM fluid_in(SCM value) {
  if (SCM_STRUCTP(value) && scm_is_eq(SCM_STRUCT_VTABLE(value), parameter_type))
    value = SCM_STRUCT_SLOT_REF(value, 1);
  return SCM_FLUID_P(value) && scm_is_true(scm_fluid_bound_p(value))
             ? value
             : SCM_BOOL_F;
}

static void add_value(module_reader *reader, SCM name, SCM value) {
  hcen_guile_modules *all = reader->modules;
  if (!hcen_guile_is_block(SCM_UNPACK(value))) return;
  if (HCEN_MAKE_ROOM(all->variables, all->variable_count,
                     all->variable_capacity)) {
    all->variables[all->variable_count++] =
        (hcen_guile_variable){reader->module, name, value};
  } else {
    all->incomplete = true;
  }
}

static void add_variable(void *context, SCM name, SCM variable) {
  module_reader *reader = context;
  if (!SCM_VARIABLEP(variable) || !scm_is_symbol(name)) return;
  SCM value = SCM_VARIABLE_REF(variable);
  add_value(reader, name, value);
  if (reader->module->origin == HCEN_GUILE_RUNTIME || !hcen_guile_this_thread())
    return;
  SCM fluid = fluid_in(value);
  if (scm_is_true(fluid)) add_value(reader, name, scm_fluid_ref(fluid));
}

void hcen_guile_read_modules(hcen_guile_modules *modules) {
  *modules = (hcen_guile_modules){0};
  module_reader reader = {.modules = modules};
  add_module(&reader, SCM_BOOL_F, root_module);
  for (size_t i = 0; i < modules->count; i++)
    for_each_entry(
        SCM_STRUCT_SLOT_REF(modules->items[i].object, field.submodules),
        add_module, &reader);
  hcen_word_table_clear(&reader.seen);
  for (size_t i = 0; i < modules->count; i++) {
    reader.module = &modules->items[i];
    for_each_entry(SCM_MODULE_OBARRAY(reader.module->object), add_variable,
                   &reader);
  }
}

void hcen_guile_modules_free(hcen_guile_modules *modules) {
  hcen_guile_free(modules->items);
  hcen_guile_free(modules->variables);
}

/* ---- Names ---- */

SCM hcen_guile_core_interface(void) { return core_interface; }

bool hcen_guile_is_top_module(SCM module) {
  return scm_is_eq(module, top_module);
}

SCM hcen_guile_module_imports(SCM module) { return SCM_MODULE_USES(module); }

bool hcen_guile_is_interface_of(SCM interface, SCM module) {
  if (!SCM_MODULEP(interface) ||
      scm_is_eq(SCM_STRUCT_SLOT_REF(interface, field.kind), autoload_kind))
    return false;
  SCM one = SCM_STRUCT_SLOT_REF(interface, field.name);
  SCM other = SCM_STRUCT_SLOT_REF(module, field.name);
  while (scm_is_pair(one) && scm_is_pair(other) &&
         scm_is_eq(SCM_CAR(one), SCM_CAR(other))) {
    one = SCM_CDR(one);
    other = SCM_CDR(other);
  }
  return scm_is_null(one) && scm_is_null(other);
}

void hcen_guile_module_name(SCM module, char out[HCEN_GUILE_TEXT]) {
  size_t used = 0;
  for (SCM rest = SCM_STRUCT_SLOT_REF(module, field.name); scm_is_pair(rest);
       rest = SCM_CDR(rest)) {
    char part[HCEN_GUILE_TEXT];
    hcen_guile_name(SCM_CAR(rest), part);
    if (used + strlen(part) + sizeof " )" > HCEN_GUILE_TEXT) break;
    out[used] = used ? ' ' : '(';
    used = (size_t)(stpcpy(out + used + 1, part) - out);
  }
  (void)snprintf(out + used, HCEN_GUILE_TEXT - used, used ? ")" : "()");
}

static hcen_guile_position definition_in(hcen_guile_file *file,
                                         const char *name) {
  const hcen_forms *forms = hcen_guile_forms(file);
  hcen_form form = forms ? hcen_top_level_binding(forms, name) : 0;
  return form ? (hcen_guile_position){.file = file,
                                      .line = hcen_form_line(forms, form),
                                      .forms = forms,
                                      .form = form}
              : (hcen_guile_position){0};
}

/* A file with no module of its own defines its names in whichever module loads
 * it. If two such files define this one, we cannot tell which did here. */
hcen_guile_position hcen_guile_definition_of(
    const hcen_guile_variable *variable) {
  char name[HCEN_GUILE_TEXT];
  hcen_guile_text(variable->name, name, sizeof name);
  const hcen_guile_module *module = variable->module;
  hcen_guile_position found = definition_in(module->file, name);
  if (found.form || module->origin != HCEN_GUILE_USER) return found;
  for (hcen_guile_file *file = hcen_guile_first_file(); file;
       file = file->next) {
    if (file->origin != HCEN_GUILE_USER) continue;
    hcen_guile_position here = definition_in(file, name);
    if (!here.form || hcen_declares_module(here.forms)) continue;
    if (found.form) return (hcen_guile_position){0};
    found = here;
  }
  return found;
}

#include "adapters/scheme/guile/heap/links.h"

#include <stdio.h>

#include "adapters/scheme/guile/code/bindings.h"
#include "adapters/scheme/guile/code/locals.h"
#include "adapters/scheme/guile/code/vocabulary.h"
#include "adapters/scheme/guile/memory.h"

/* Finding a name takes a search, so links are kept, by a key that says which.
 */
static hcen_word_table variable_links, local_links, local_bindings;

enum { NO_LINK = 1, SLOT_SHIFT = 48, MOST_SLOTS = 0xffff };

uint64_t hcen_guile_root_link(const char *name) {
  return hcen_guile_intern(
      (hcen_name){.name = name, .role = "root", .origin = "runtime"}, NULL);
}

uint64_t hcen_guile_module_link(const hcen_guile_module *module) {
  char name[HCEN_GUILE_TEXT];
  hcen_guile_module_name(module->object, name);
  return hcen_guile_intern(
      (hcen_name){.name = name,
                  .kind = "module",
                  .module = name,
                  .role = "root",
                  .origin = hcen_guile_origin_name(module->origin)},
      NULL);
}

uint64_t hcen_guile_variable_link(const hcen_guile_variable *variable,
                                  uint64_t module_link) {
  uint64_t key = (module_link ^ scm_i_symbol_hash(variable->name)) | 1;
  uint64_t link = hcen_word_get(&variable_links, key);
  if (link) return link;
  char name[HCEN_GUILE_TEXT], module[HCEN_GUILE_TEXT];
  hcen_guile_name(variable->name, name);
  if (strcmp(name, HCEN_GUILE_NO_NAME) == 0) return module_link;
  hcen_guile_module_name(variable->module->object, module);
  hcen_guile_position definition = hcen_guile_definition_of(variable);
  link = hcen_guile_intern(
      (hcen_name){.name = name,
                  .module = module,
                  .role = "variable",
                  .origin = hcen_guile_origin_name(variable->module->origin),
                  .line = definition.line},
      definition.file);
  hcen_word_set(&variable_links, key, link);
  return link;
}

static uint64_t local_link(const char *name, const hcen_guile_file *file,
                           uint32_t line) {
  return hcen_guile_intern(
      (hcen_name){
          .name = name, .role = "variable", .origin = "user", .line = line},
      file);
}

/* Such as "table in memoize". A frame's own variable goes by its name alone,
 * which mostly stays the same as tail calls pass its value on. */
static uint64_t bound_variable_link(hcen_guile_position binding,
                                    bool is_captured) {
  char variable[HCEN_GUILE_TEXT], outer[HCEN_GUILE_TEXT] = "";
  char name[sizeof variable + sizeof outer + sizeof " in "];
  hcen_form_copy(binding.forms, binding.form, false, variable, sizeof variable);
  hcen_form definition =
      is_captured ? hcen_enclosing_definition(binding.forms, binding.form) : 0;
  if (definition)
    hcen_form_copy(binding.forms, definition, false, outer, sizeof outer);
  (void)snprintf(name, sizeof name, "%s%s%s", variable,
                 definition ? " in " : "", outer);
  return local_link(name, binding.file,
                    hcen_form_line(binding.forms, binding.form));
}

static uint64_t unnamed_variable_link(uintptr_t address) {
  hcen_guile_image *image = hcen_guile_image_at(address);
  hcen_guile_place place;
  hcen_guile_locate(hcen_guile_function_at(image, address).start, &place);
  char name[sizeof place.name + sizeof "a variable of "];
  (void)snprintf(name, sizeof name, "a variable of %s", place.name);
  return local_link(name, place.position.file, place.position.line);
}

/* No frame waits at the first instruction, which is a closure's address. */
static uint64_t local_key(uintptr_t address, size_t place) {
  return (uint64_t)(place < MOST_SLOTS ? place : MOST_SLOTS) << SLOT_SHIFT |
         address;
}

uint64_t hcen_guile_closure_link(uintptr_t code, size_t word) {
  uint64_t link = hcen_word_get(&local_links, local_key(code, word));
  if (!link) {
    hcen_guile_position binding = {0};
    if (hcen_guile_is_users_code(code))
      binding = hcen_guile_closure_variable(code, (uint32_t)word);
    link = binding.form ? bound_variable_link(binding, true) : NO_LINK;
    hcen_word_set(&local_links, local_key(code, word), link);
  }
  return link == NO_LINK ? 0 : link;
}

hcen_guile_local hcen_guile_frame_local(uintptr_t address, size_t slot) {
  uint64_t key = local_key(address, slot);
  hcen_guile_local local = {hcen_word_get(&local_links, key),
                            (hcen_form)hcen_word_get(&local_bindings, key)};
  if (local.link == NO_LINK) return (hcen_guile_local){0};
  if (local.link) return local;
  bool is_captured = false;
  hcen_guile_position binding =
      hcen_guile_frame_variable(address, (uint32_t)slot, &is_captured);
  local.binding = binding.form;
  local.link = binding.form ? bound_variable_link(binding, is_captured)
                            : unnamed_variable_link(address);
  if (hcen_word_set(&local_bindings, key, local.binding))
    hcen_word_set(&local_links, key, local.link);
  return local;
}

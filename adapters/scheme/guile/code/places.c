#include "adapters/scheme/guile/code/places.h"

#include <stdio.h>

#include "adapters/scheme/guile/code/bindings.h"
#include "adapters/scheme/guile/code/vocabulary.h"

hcen_guile_position hcen_guile_position_of(hcen_guile_image *image,
                                           uintptr_t address) {
  if (image->is_evaluated && hcen_guile_hides_data())
    return (hcen_guile_position){0};
  hcen_guile_check_source(image);
  hcen_line_row row =
      hcen_line_table_find(&image->lines, address - (uintptr_t)image->whole.at);
  hcen_guile_file *file =
      hcen_guile_file_named(hcen_line_table_file(&image->lines, row.file));
  if (!file) return (hcen_guile_position){0};
  const hcen_forms *forms = hcen_guile_forms(file);
  return (hcen_guile_position){
      file,       row.line,
      row.column, row.offset,
      forms,      forms ? hcen_form_at(forms, row.line, row.column) : 0};
}

/* Code from a macro of Guile's, such as `guard`, has that macro's lines. The
 * user's line that led into it comes a little earlier. */
static hcen_guile_position position_in_own_file(hcen_guile_image *image,
                                                uintptr_t address,
                                                uintptr_t function_start) {
  enum { MOST_STEPS = 64 };
  hcen_guile_position first = hcen_guile_position_of(image, address);
  hcen_guile_position position = first;
  for (int i = 0; position.file && position.file->origin > image->origin; i++) {
    uintptr_t row = (uintptr_t)image->whole.at + position.offset;
    if (i == MOST_STEPS || row <= function_start) return first;
    position = hcen_guile_position_of(image, row - 1);
  }
  return position.file ? position : first;
}

static void read_source(hcen_guile_place *place) {
  const hcen_forms *forms = place->position.forms;
  hcen_form form = place->position.form;
  if (!form) return;
  hcen_form definition = hcen_enclosing_definition(forms, form);
  if (definition)
    hcen_form_copy(forms, definition, false, place->environment,
                   sizeof place->environment);
  if (hcen_form_is_list(forms, form))
    hcen_form_copy(forms, form, !hcen_guile_hides_data(), place->expression,
                   sizeof place->expression);
}

static void name_procedure(hcen_guile_place *place, const char *name) {
  if (name) {
    (void)snprintf(place->name, sizeof place->name, "%s", name);
    return;
  }
  (void)snprintf(place->name, sizeof place->name, "lambda%s%s",
                 place->environment[0] ? " in " : "", place->environment);
  place->environment[0] = '\0';
}

bool hcen_guile_locate(uintptr_t address, hcen_guile_place *place) {
  *place = (hcen_guile_place){.origin = HCEN_GUILE_RUNTIME};
  hcen_guile_image *image = hcen_guile_image_at(address);
  if (!image)
    return hcen_guile_text(hcen_guile_primitive_at(address), place->name,
                           sizeof place->name);
  hcen_guile_function function = hcen_guile_function_at(image, address);
  const char *name = function.name;
  if (image->is_evaluated && hcen_guile_hides_data() &&
      !(name && hcen_guile_may_name(name)))
    name = "[evaluated]";
  place->origin = image->origin;
  place->position = position_in_own_file(image, address, function.start);
  read_source(place);
  name_procedure(place, name);
  return true;
}

uint64_t hcen_guile_intern(hcen_name name, const hcen_guile_file *file) {
  const char *hash = hcen_guile_source_hash(file);
  const char *const changed[] = {"source_hash", hash, NULL};
  name.size = sizeof name;
  name.file = file && name.line ? file->path : NULL;
  if (hash && !name.more) name.more = changed;
  return hcen_intern(hcen_guile.recorder, &name);
}

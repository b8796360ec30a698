/* Where a source text binds its names. A form that is returned is the atom of
 * the name, or zero. */
#ifndef HCEN_GUILE_BINDINGS_H
#define HCEN_GUILE_BINDINGS_H

#include "adapters/scheme/guile/code/forms.h"

hcen_form hcen_top_level_binding(const hcen_forms *forms, const char *name);

/* The top-level definition that `form` is part of. */
hcen_form hcen_enclosing_definition(const hcen_forms *forms, hcen_form form);

/* The local variable that `name` means at `form`. */
hcen_form hcen_local_binding(const hcen_forms *forms, hcen_form form,
                             const char *name);

/* The local variable whose value `form` computes, or helps to. */
hcen_form hcen_binding_of_value(const hcen_forms *forms, hcen_form form);

/* The field or slot `name`, in the definition of the type that `type` names. */
hcen_form hcen_field_binding(const hcen_forms *forms, hcen_form type,
                             const char *name);

bool hcen_declares_module(const hcen_forms *forms);

#endif

/* The modules and their variables, as they are at one census. Collections must
 * be disabled for as long as they are in use. */
#ifndef HCEN_GUILE_MODULES_H
#define HCEN_GUILE_MODULES_H

#include "adapters/scheme/guile/code/places.h"

typedef struct hcen_guile_module {
  SCM object;
  SCM interface;         /* Its public one, or #f. */
  hcen_guile_file *file; /* Or NULL. */
  hcen_guile_origin origin;
} hcen_guile_module;

typedef struct hcen_guile_variable {
  const hcen_guile_module *module;
  SCM name;
  SCM value; /* A block of the heap. */
} hcen_guile_variable;

typedef struct hcen_guile_modules {
  hcen_guile_module *items;
  size_t count, capacity;
  hcen_guile_variable *variables;
  size_t variable_count, variable_capacity;
  bool incomplete; /* Memory ran out. */
} hcen_guile_modules;

void hcen_guile_modules_start(void);

/* It may allocate in Guile's heap. A variable that holds a parameter or a fluid
 * comes again with the value that this has on the calling thread. */
void hcen_guile_read_modules(hcen_guile_modules *modules);
void hcen_guile_modules_free(hcen_guile_modules *modules);

/* That of the module (guile), which all others import. */
SCM hcen_guile_core_interface(void);

/* Whether it is (guile-user), where a script's variables are. */
bool hcen_guile_is_top_module(SCM module);

/* The list of interfaces that a module imports. */
SCM hcen_guile_module_imports(SCM module);

/* Whether importing `interface` has loaded `module`. */
bool hcen_guile_is_interface_of(SCM interface, SCM module);

/* Such as "(app store)". */
void hcen_guile_module_name(SCM module, char out[HCEN_GUILE_TEXT]);

/* The name in the variable's definition, if that can be found. */
hcen_guile_position hcen_guile_definition_of(
    const hcen_guile_variable *variable);

#endif

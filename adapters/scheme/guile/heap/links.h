/* The named links of chains, other than fields and threads. */
#ifndef HCEN_GUILE_LINKS_H
#define HCEN_GUILE_LINKS_H

#include "adapters/scheme/guile/heap/modules.h"

uint64_t hcen_guile_root_link(const char *name);
uint64_t hcen_guile_module_link(const hcen_guile_module *module);
uint64_t hcen_guile_variable_link(const hcen_guile_variable *variable,
                                  uint64_t module_link);

/* Zero if the variable's name is not known. */
uint64_t hcen_guile_closure_link(uintptr_t code, size_t word);

typedef struct hcen_guile_local {
  uint64_t link;     /* If its name is not known, the procedure's serves. */
  hcen_form binding; /* Or zero. */
} hcen_guile_local;

/* For a slot of a frame of the user's, or with SIZE_MAX, for the frames that it
 * has called. */
hcen_guile_local hcen_guile_frame_local(uintptr_t address, size_t slot);

#endif

/* Sends calls through the adapter, where Guile has no hook. */
#ifndef HCEN_GUILE_REDIRECT_H
#define HCEN_GUILE_REDIRECT_H

#include <libguile.h>
#include <stdbool.h>

/* Changes the primitive itself, so it keeps its name and reaches callers that
 * hold it already. Anything else is left alone. */
void hcen_guile_redirect_primitive(SCM primitive, int required, int optional,
                                   scm_t_subr function);

typedef void (*hcen_guile_code)(void);
typedef enum hcen_guile_library {
  HCEN_IN_GUILE,
  HCEN_IN_COLLECTOR
} hcen_guile_library;

/* For the calls that one shared library makes to `name`. Returns whether it
 * makes any through the dynamic linker. */
bool hcen_guile_redirect_import(hcen_guile_library library, const char *name,
                                hcen_guile_code function);

#endif

/* Says what a block of the collector's heap holds. Guile does not mark its
 * untagged blocks as such, so each tag is checked before it is believed. */
#ifndef HCEN_GUILE_OBJECTS_H
#define HCEN_GUILE_OBJECTS_H

#include <libguile.h>

#include "heapcensus/record.h"

/* Both need the collector's lock, and a marked block. */
uint64_t hcen_guile_identify(const scm_t_bits *block, size_t bytes);
bool hcen_guile_is_vtable(const scm_t_bits *block);

/* A hcen_describe_fn. A struct's vtable must still be alive. */
hcen_lookup hcen_guile_describe_object(void *context, uint64_t identity,
                                       hcen_provenance *out);

#endif

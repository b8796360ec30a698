/* Says what a block of the collector's heap holds. Guile does not mark its
 * untagged blocks as such, so each tag is checked before it is believed. */
#ifndef HCEN_GUILE_OBJECTS_H
#define HCEN_GUILE_OBJECTS_H

#include "adapters/scheme/guile/heap/types.h"

typedef struct hcen_guile_object {
  uint64_t identity;
  const hcen_guile_type *type; /* Of a struct; else NULL. */
  uintptr_t code;              /* Of a closure; else zero. */
} hcen_guile_object;

/* It needs the collector's lock. */
hcen_guile_object hcen_guile_identify(const hcen_guile_block *block);

/* The identity of the stack frames that wait at `address`; with zero, of any.
 */
uint64_t hcen_guile_frame_identity(uintptr_t address);

/* A hcen_describe_fn for those identities that were not interned. */
hcen_lookup hcen_guile_describe_object(void *context, uint64_t identity,
                                       hcen_provenance *out);

#endif

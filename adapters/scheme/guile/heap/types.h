/* Record types, classes and other vtables. These need the collector's lock. */
#ifndef HCEN_GUILE_TYPES_H
#define HCEN_GUILE_TYPES_H

#include "adapters/scheme/guile/heap/blocks.h"
#include "adapters/scheme/guile/heap/modules.h"

typedef struct hcen_guile_type {
  uint64_t identity;
  uint64_t census; /* The last in which its vtable was found to be the same. */
  scm_t_bits name;
  size_t field_count;
  uint64_t fields[]; /* The edge of each, or zero. */
} hcen_guile_type;

void hcen_guile_types_start(void);

/* Call it before each census. Types are looked up among these variables. */
void hcen_guile_types_begin(const hcen_guile_modules *modules);

/* The type of a block whose first word has a struct's tag. NULL if it is no
 * struct after all, or memory has run out. */
const hcen_guile_type *hcen_guile_type_of(const hcen_guile_block *block);

#endif

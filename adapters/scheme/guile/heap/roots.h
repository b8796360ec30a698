/* The roots of a trace, in the order in which they claim objects. */
#ifndef HCEN_GUILE_ROOTS_H
#define HCEN_GUILE_ROOTS_H

#include "adapters/scheme/guile/heap/modules.h"
#include "adapters/scheme/guile/heap/stacks.h"

typedef enum hcen_guile_rank {
  HCEN_USERS_DATA,
  HCEN_USERS_PROCEDURES,
  HCEN_LOCAL_VARIABLES,
  HCEN_THREADS,
  HCEN_LIBRARY_VARIABLES,
  HCEN_RUNTIME_VARIABLES,
  HCEN_MODULES
} hcen_guile_rank;

typedef struct hcen_guile_root {
  hcen_guile_rank rank;
  uint64_t link;
  const void *object; /* For a thread, its hcen_guile_stack. */
  /* A local variable's `link` is its thread's, and these are its own. */
  uint64_t edge, order;
} hcen_guile_root;

typedef struct hcen_guile_roots {
  hcen_guile_root *items;
  size_t count, capacity;
  /* Only its own root may claim one of these. Else the first variable to lead
   * to a module, or to another variable's value, would own all that it holds.
   */
  hcen_word_table reserved;
  bool incomplete;
} hcen_guile_roots;

hcen_guile_roots hcen_guile_find_roots(const hcen_guile_modules *modules,
                                       const hcen_guile_stacks *stacks);
void hcen_guile_roots_free(hcen_guile_roots *roots);

#endif

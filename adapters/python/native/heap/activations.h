/* The variables of running functions, generators and coroutines, as roots.
 *
 * A short call often has in hand what a long one holds, as `self`. So that a
 * holder keeps its name from one census to the next, the activation that has
 * been seen for longest goes first. */
#ifndef HCEN_PYTHON_ACTIVATIONS_H
#define HCEN_PYTHON_ACTIVATIONS_H

#include "adapters/python/native/heap/walk.h"

typedef struct seniority {
  table since; /* The census in which each was first seen. */
  uint64_t censuses;
  table variables; /* For restless.h. */
} seniority;

/* `unreached` holds at least the generators that have not been reached. */
void walk_user_activations(walk *census, const holder_list *unreached,
                           seniority *ages);

/* All other frames, and what each thread keeps beside them. */
void walk_threads(walk *census);

#endif

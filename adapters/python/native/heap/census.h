/* One census: the roots, in the order of their claims. */
#ifndef HCEN_PYTHON_CENSUS_H
#define HCEN_PYTHON_CENSUS_H

#include "adapters/python/native/heap/activations.h"

typedef struct census_totals {
  uint64_t bytes;
  uint64_t malloc_bytes;
  uint64_t local_bytes; /* What only the user's running functions hold. */
} census_totals;

census_totals take_census(const hcen_frames *frames, program *known,
                          hcen_survivors *survivors, seniority *ages);

#endif

/* The columns of a pprof profile. pprof chooses one by its name, as with
 * -alloc_space or -inuse_objects, so ours also go by the names that it knows.
 */
#ifndef HCEN_EXPORT_SAMPLE_TYPES_H
#define HCEN_EXPORT_SAMPLE_TYPES_H

#include "lib/profile/snapshot.h"

typedef struct hcen_sample_type {
  const char *name;
  const char *unit;
  size_t value;    /* A place among the series' values, */
  uint64_t factor; /* which this multiplies. */
} hcen_sample_type;

typedef struct hcen_sample_types {
  hcen_sample_type items[HCEN_MAX_VALUE_COLUMNS + 2];
  size_t count;
  size_t preferred;
  uint64_t period_ns; /* Between samples by time; otherwise 0. */
} hcen_sample_types;

hcen_sample_types hcen_choose_sample_types(const hcen_profile *profile,
                                           const hcen_snapshot *snapshot);

#endif

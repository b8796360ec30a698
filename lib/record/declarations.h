/* Domains and series. */
#ifndef HCEN_RECORD_DECLARATIONS_H
#define HCEN_RECORD_DECLARATIONS_H

#include "lib/record/recorder.h"

/* Whether hcen_add, the batch and the blocks can feed it. */
static inline bool hcen_series_is_plain(const hcen_series *series) {
  return series->has_default_values && series->key_count == 1 &&
         series->key_domains[0];
}

/* The series of that name and shape, declared if it is new. */
hcen_series *hcen_find_or_declare_series(hcen_recorder *recorder,
                                         const hcen_series_config *config);

void hcen_declarations_free(hcen_recorder *recorder);

/* NULL if there is none. */
hcen_series *hcen_series_numbered(const hcen_recorder *recorder,
                                  uint32_t number);

#endif

/* Writes the series "stacks". Without a recorder it does nothing. */
#ifndef HCEN_SAMPLER_STACK_SERIES_H
#define HCEN_SAMPLER_STACK_SERIES_H

#include "lib/sampler/histogram.h"

typedef struct hcen_stack_series {
  hcen_domain *domain;
  hcen_series *series;
  hcen_histogram pending; /* Samples since the last frame. */
  bool has_samples;
} hcen_stack_series;

/* On failure, the cause is the recorder's last error. */
bool hcen_stack_series_open(hcen_stack_series *out, hcen_sites *sites);

void hcen_stack_series_add(hcen_stack_series *series, const uint32_t *numbers,
                           size_t depth, uint64_t samples);

/* Writes the pending samples as a frame. `period_ns` is zero if unknown. */
void hcen_stack_series_flush(hcen_stack_series *series, uint64_t period_ns);

#endif

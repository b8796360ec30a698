/* A series whose one key is a stack: "stacks" or "allocations". */
#ifndef HCEN_SAMPLER_STACK_SERIES_H
#define HCEN_SAMPLER_STACK_SERIES_H

#include "lib/sampler/histogram.h"

typedef struct hcen_stack_series {
  hcen_sites *sites;
  hcen_domain *domain;
  hcen_series *series;    /* If NULL, the calls below do nothing. */
  hcen_histogram pending; /* Samples since the last frame. */
  bool has_samples;
} hcen_stack_series;

/* The domain in which a site's number is its identity. NULL on failure. */
hcen_domain *hcen_declare_site_domain(hcen_sites *sites);

/* It has one or two values: the samples, then the objects. */
void hcen_stack_series_open(hcen_stack_series *out, hcen_sites *sites,
                            hcen_domain *domain, const char *name,
                            const hcen_value_column *values,
                            size_t value_count);

void hcen_stack_series_add(hcen_stack_series *series, const uint32_t *numbers,
                           size_t depth, uint64_t samples, uint64_t objects);

/* Queues the pending samples as a frame. */
void hcen_stack_series_flush(hcen_stack_series *series);

/* Forgets the pending samples and frees their memory. */
void hcen_stack_series_drop(hcen_stack_series *series);

#endif

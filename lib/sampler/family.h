/* What the parts of the sampler share. A family is a first sampler and those
 * that have joined it, one for each thread. sampler.c opens and closes them,
 * spans.c takes the timer's samples and recording.c feeds the recorder. */
#ifndef HCEN_SAMPLER_FAMILY_H
#define HCEN_SAMPLER_FAMILY_H

#include "lib/count/budget.h"
#include "lib/sampler/stack_series.h"
#include "lib/sampler/timer.h"

typedef struct hcen_family {
  hcen_sampler_config config;
  /* The config's allocator, under both budgets. */
  hcen_allocator capped;
  hcen_budget own_budget;
  hcen_budget *recorders_budget;

  hcen_sampler *members;
  hcen_ticker ticker;
  hcen_sites sites;
  hcen_domain *domain;
  hcen_stack_series stacks, allocations;
  uint64_t random;
  pid_t process;          /* That took the pending samples. */
  uint64_t next_frame_ns; /* On the recorder's clock; zero before the first. */
} hcen_family;

struct hcen_sampler {
  hcen_family *family;
  hcen_sampler *next_member;
  hcen_timer timer;
  hcen_span *innermost;
  uint32_t label; /* A site's number, or zero. */

  /* The present sample. */
  uint64_t weight; /* Zero between the timer's samples. */
  size_t numbered; /* How many addresses `numbers` stands for. */
  size_t depth;    /* Of `numbers`. */
  uint32_t *numbers;
  uint64_t addresses[]; /* Both have room for the depth limit and two more. */
};

/* Go around each use of the sites and the series, which a flush on another
 * thread would read. */
void hcen_family_enter(hcen_sampler *sampler);
void hcen_family_leave(hcen_sampler *sampler);

/* Makes `numbers` the stack of the innermost `count` addresses, and returns its
 * depth. Between enter and leave, the addresses must not change. */
size_t hcen_number_stack(hcen_sampler *sampler, const uint64_t *addresses,
                         size_t count);

void hcen_record_ticks(hcen_sampler *sampler, const uint64_t *addresses,
                       size_t count, uint64_t ticks);

/* After a sampler's last span. */
void hcen_family_end_span(hcen_sampler *sampler);

#endif

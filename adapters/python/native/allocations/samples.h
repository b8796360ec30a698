/* Gives sampled allocations their line, and with allocations=on their stack. */
#ifndef HCEN_PYTHON_SAMPLES_H
#define HCEN_PYTHON_SAMPLES_H

#include "adapters/python/native/program/program.h"
#include "heapcensus/monitor.h"

typedef struct place {
  PyCodeObject *code;
  int offset;
} place;

/* A stack, innermost first. It borrows its code. */
typedef struct stack {
  place *places;
  size_t count;
} stack;

typedef struct samples {
  hcen_recorder *recorder;
  hcen_allocator allocator;
  program *known;
  hcen_survivors *survivors; /* NULL without holders=on. */
  hcen_sampler *sampler;     /* NULL without allocations=on. */
  table sites;
  size_t depth; /* The room in each of these stacks: */
  stack now, kept;
  const stack *recording;
} samples;

/* False if neither option is on, or memory runs out. Close it in any case. */
bool samples_open(samples *taken, hcen_monitor *monitor, program *known);
void samples_close(samples *taken);

/* Notes as much of this thread's stack as the options need. */
void read_stack(samples *taken, stack *out);

void record_sample(samples *taken, const stack *where,
                   const hcen_allocation *allocation);

#endif

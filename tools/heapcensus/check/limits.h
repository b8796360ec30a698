/* What `check` was asked. */
#ifndef HCEN_TOOL_LIMITS_H
#define HCEN_TOOL_LIMITS_H

#include "tools/heapcensus/cli/command.h"

typedef enum measure {
  MEASURE_HEAP,
  MEASURE_MODULE,
  MEASURE_NAME,
  MEASURE_HOLDER,
  MEASURE_RESIDENT,
  MEASURE_WASTE,
  MEASURE_ALLOCATED,
  MEASURE_LEAK
} measure;

typedef struct limit {
  const char *flag; /* That asked for it. */
  measure measure;
  char *name;       /* Of the module, object or holder; otherwise NULL. */
  uint64_t amount;  /* Bytes, or parts per million. */
  bool is_growth;   /* The amount is on top of the baseline's figure, */
  bool is_relative; /* or a share of that. */
} limit;

typedef struct limit_list {
  limit *items; /* In the order given; --no-leak comes last. */
  size_t count;
} limit_list;

/* Prints why it failed, and returns the exit status. Free the list either way.
 */
int read_limits(const invocation *call, limit_list *limits);
void free_limits(limit_list *limits);

uint64_t allowed_bytes(const limit *asked, uint64_t baseline_bytes);

#endif

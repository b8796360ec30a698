/* What `check` found, and its two ways of showing that. */
#ifndef HCEN_TOOL_CHECK_H
#define HCEN_TOOL_CHECK_H

#include "lib/findings/findings.h"
#include "lib/query/peaks.h"

/* A limit on one peak. */
typedef struct budget {
  const char *flag; /* That asked for it. */
  uint64_t limit;
  /* A limit on growth is worked out from the baseline's peak. */
  bool is_growth;
  uint64_t allowance; /* Bytes, or parts per million. */
  bool is_relative;
  uint64_t baseline;
} budget;

typedef struct checklist {
  budget *budgets;
  hcen_peak *peaks; /* One for each budget. */
  size_t count;
  unsigned frame_flags;
  hcen_findings *findings; /* NULL without --no-leak. */
} checklist;

/* Neither is true if the only doubt is a run too short to judge for leaks. */
bool any_failed(const checklist *checks);
bool all_passed(const checklist *checks);

/* Each returns STATUS_DONE unless it could not print. */
int print_checks_text(const checklist *checks);
int print_checks_json(const checklist *checks);

#endif

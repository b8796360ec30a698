/* What one profile says about each limit. */
#ifndef HCEN_TOOL_READINGS_H
#define HCEN_TOOL_READINGS_H

#include "lib/findings/findings.h"
#include "tools/heapcensus/check/limits.h"

typedef struct reading {
  uint64_t bytes;
  uint64_t time_ns;
  bool is_measured;
  hcen_buffer blind_spot; /* Why the truth may be anything; usually empty. */
  /* The truth may be as much as this, for the reason given. */
  uint64_t most_bytes;
  hcen_buffer doubt;
  bool is_absent;      /* Nothing has the limit's name. */
  hcen_buffer nearest; /* Then, the names that are most like it. */
} reading;

/* It outlives the profile, so use only the text and figures of `findings`. */
typedef struct process_readings {
  char *file;
  char *job; /* Each of these two may be NULL. */
  char *runtime;
  bool is_damaged;
  unsigned frame_flags;
  reading *readings; /* One for each limit. */
  size_t count;
  hcen_findings *findings; /* NULL unless a limit needs them. */
} process_readings;

/* Prints why it failed, and returns the exit status: STATUS_DAMAGED comes with
 * readings. Free them either way. */
int take_readings(const invocation *call, const char *path,
                  const limit_list *limits, process_readings *process);
void free_readings(process_readings *process);

#endif

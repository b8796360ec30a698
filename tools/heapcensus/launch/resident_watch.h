/* Records the resident size of a program from outside, until one of its
 * processes turns out to have an adapter. It follows the largest process, in a
 * file beside the run's own, so that a killed `run` loses nothing. */
#ifndef HCEN_TOOL_RESIDENT_WATCH_H
#define HCEN_TOOL_RESIDENT_WATCH_H

#include "heapcensus/record.h"
#include "tools/heapcensus/launch/process.h"
#include "tools/heapcensus/launch/run_options.h"

typedef struct resident_watch {
  const run_names *names;
  const char *program;
  char path[HCEN_FILE_PATH_SIZE];
  hcen_recorder *recorder;
  hcen_series *series;
  pid_t followed;
  char followed_name[32];
  uint64_t peak_pages; /* Of the process that is followed. */
  uint64_t start_ns;
  long inherited_peak_kib;
  bool is_over;
} resident_watch;

void begin_resident_watch(resident_watch *watch, const run_names *names,
                          const char *program);

/* A look_fn, for a resident_watch. */
uint64_t look_at_resident_size(void *context, pid_t program);

/* If `is_wanted`, its file becomes the run's profile; otherwise it is removed.
 * Prints why it failed, and returns the exit status. */
int end_resident_watch(resident_watch *watch, bool is_wanted);

#endif

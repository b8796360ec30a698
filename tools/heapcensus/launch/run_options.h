/* What `run` asks of the recorders in the program that it starts. */
#ifndef HCEN_TOOL_RUN_OPTIONS_H
#define HCEN_TOOL_RUN_OPTIONS_H

#include "lib/base/buffer.h"
#include "lib/record/naming.h"
#include "tools/heapcensus/cli/command.h"

typedef struct run_names {
  char id[17];                    /* Every profile of the run notes it. */
  char path[HCEN_FILE_PATH_SIZE]; /* Of the first process's profile. */
} run_names;

/* Each prints why it failed, and returns the exit status. */

int check_run_flags(const invocation *call);

/* The path is that of -o, or else that in HEAPCENSUS, or else the default. */
int choose_run_names(const invocation *call, run_names *names);

/* Sets HEAPCENSUS to our defaults, then the user's options, then the flags. */
int set_run_options(const invocation *call, const run_names *names);

/* Appends what `out=` must say to name this file. */
void append_out_pattern(hcen_buffer *pattern, const char *path);

#endif

/* Where results go: standard output, or a file that appears whole or not at
 * all. */
#ifndef HCEN_TOOL_OUTPUT_H
#define HCEN_TOOL_OUTPUT_H

#include <stdio.h>

#include "lib/text/json.h"
#include "lib/text/table.h"
#include "tools/heapcensus/cli/command.h"

typedef struct output {
  FILE *file;
  const char *name; /* For messages. */
  char *temporary;  /* NULL if we write in place, as to a pipe. */
  char *destination;
  bool keeps_earlier; /* A profile is moved aside, not replaced. */
} output;

/* NULL or "-" is standard output. Refuses a file that the command reads, and
 * one that holds anything but output of this `kind` (see file_kinds.h). On
 * failure prints why and returns false. One output may be open at a time. */
bool open_output(output *out, const invocation *call, const char *path,
                 const char *kind);

/* Puts the file in its place if `status` is STATUS_DONE and every write
 * succeeded, and otherwise removes it. Returns the exit status. */
int close_output(output *out, int status);

/* A top-level JSON object, or a table, on standard output. Finishing returns
 * the exit status. */
hcen_json begin_json(void);
int finish_json(hcen_json *json);
int finish_table(hcen_table *table);

/* A pattern for mkstemp, beside the destination since a rename cannot cross
 * file systems. The caller frees it. NULL without memory. */
char *temporary_name(const char *destination);

#endif

/* Where the writer's bytes go: the host's sink, or a file that may be followed
 * by others, each of which stands alone. */
#ifndef HCEN_RECORD_OUTPUT_H
#define HCEN_RECORD_OUTPUT_H

#include "heapcensus/record.h"
#include "lib/record/fields.h"
#include "lib/record/file.h"
#include "lib/record/run.h"

typedef struct hcen_output {
  hcen_file file;
  char wanted[HCEN_FILE_PATH_SIZE]; /* What `out` named. */
  hcen_run run;
  char profile[17];  /* Tells this process's parts from any other's. */
  hcen_fields notes; /* Each part restates them. */
  uint64_t disk_limit;
  uint64_t part; /* The number of the file being written, from 1. */
  uint64_t oldest_part;
  uint64_t closed_bytes; /* In the parts from there on. */
  bool is_broken;        /* Not even the frames that wait can be written. */
} hcen_output;

/* Opens the file, unless the host has a sink. On success, `outcome->message` is
 * empty or tells of a changed name. */
hcen_status hcen_output_open(hcen_recorder *recorder, const char *pattern,
                             const char *run, hcen_error *outcome);

/* In a forked child: carries on in a file of the child's own. */
void hcen_output_open_again(hcen_recorder *recorder);

/* Before frames that belong together: begins a new part if one is due. */
void hcen_output_prepare(hcen_recorder *recorder);

/* Hands over what the writer holds. */
void hcen_output_drain(hcen_recorder *recorder);

/* Gives the writer a note, unless it would say nothing new. */
void hcen_output_note(hcen_recorder *recorder, const char *key,
                      const char *value);

/* Writes the record that tells a finished run from a killed one. */
void hcen_output_end(hcen_recorder *recorder);

/* Stops the recording, and all writing. */
void hcen_output_break(hcen_recorder *recorder, const hcen_error *cause);

#endif

/* A file, a pipe or a block of memory, as a descriptor that can be read again.
 * A pipe is copied: its start at once, and the rest only when that start has
 * proved to be a profile. */
#ifndef HCEN_IMPORT_RAW_FILE_H
#define HCEN_IMPORT_RAW_FILE_H

#include <stdbool.h>
#include <stdint.h>

#include "heapcensus/common.h"

typedef void (*hcen_progress_fn)(void *context, uint64_t done, uint64_t total);

typedef struct hcen_raw_file {
  int descriptor;
  int pipe;       /* What is not yet copied, or -1. */
  uint64_t start; /* Standard input may begin in the middle of a file. */
  uint64_t size;
  hcen_progress_fn progress; /* May be NULL. */
  void *context;
} hcen_raw_file;

/* Each needs `file` zeroed, but for its `progress` and `context`. On failure
 * there is nothing to close. "-" is standard input. */
hcen_status hcen_raw_file_open(hcen_raw_file *file, const char *path,
                               hcen_error *error);
hcen_status hcen_raw_file_copy(hcen_raw_file *file, const void *bytes,
                               size_t length, hcen_error *error);
void hcen_raw_file_close(hcen_raw_file *file);

/* Copies the rest of a pipe. `descriptor` changes. */
hcen_status hcen_raw_file_drain(hcen_raw_file *file, hcen_error *error);

#endif

/* A file, a pipe or a block of memory, whose bytes can be read again. */
#ifndef HCEN_IMPORT_RAW_FILE_H
#define HCEN_IMPORT_RAW_FILE_H

#include "lib/import/scratch.h"

typedef struct hcen_raw_file {
  const uint8_t *memory; /* If set, there is no descriptor. */
  int descriptor;
  bool owns_descriptor;
  bool is_pipe;
  hcen_scratch spool; /* What the pipe has given so far. */
  uint64_t start;     /* Standard input may begin in the middle of a file. */
  uint64_t offset;    /* Set it to 0 to read again. */
  uint64_t size;      /* 0 if unknown. */
  /* Once the end is seen, `size` holds, so that every pass over the file of a
   * running program reads the same bytes. */
  bool end_seen;
} hcen_raw_file;

/* "-" is standard input. On failure there is nothing to close. */
hcen_status hcen_raw_file_open(hcen_raw_file *file, const char *path,
                               hcen_error *error);
hcen_raw_file hcen_raw_file_over(const void *bytes, size_t length);
void hcen_raw_file_close(hcen_raw_file *file);

/* Returns 0 at the end, and on failure, which sets `error`. */
size_t hcen_raw_file_read(hcen_raw_file *file, void *bytes, size_t capacity,
                          hcen_error *error);

#endif

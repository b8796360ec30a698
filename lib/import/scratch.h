/* Bytes kept for later: in memory while they are few, and then in a nameless
 * temporary file. A zeroed one is empty. */
#ifndef HCEN_IMPORT_SCRATCH_H
#define HCEN_IMPORT_SCRATCH_H

#include "lib/base/buffer.h"

/* Gives a nameless file in $TMPDIR, or -1. */
int hcen_open_temporary(hcen_error *error);
hcen_status hcen_write_temporary(int file, uint64_t offset, const void *bytes,
                                 size_t length, hcen_error *error);

typedef struct hcen_scratch {
  int file;         /* Open if `on_disk` is not 0. */
  uint64_t on_disk; /* These bytes come before `recent`. */
  hcen_buffer recent;
} hcen_scratch;

void hcen_scratch_free(hcen_scratch *scratch);
uint64_t hcen_scratch_length(const hcen_scratch *scratch);
hcen_status hcen_scratch_append(hcen_scratch *scratch, const void *bytes,
                                size_t length, hcen_error *error);

/* The range must have been appended. */
hcen_status hcen_scratch_read(const hcen_scratch *scratch, uint64_t offset,
                              void *bytes, size_t length, hcen_error *error);

#endif

/* Bytes kept for later: in memory while they are few, and then in a nameless
 * temporary file. A zeroed one is empty. */
#ifndef HCEN_IMPORT_SCRATCH_H
#define HCEN_IMPORT_SCRATCH_H

#include "lib/base/buffer.h"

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

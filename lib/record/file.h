/* The default sink: a locked regular file that cannot harm the host. */
#ifndef HCEN_RECORD_FILE_H
#define HCEN_RECORD_FILE_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#include "heapcensus/common.h"

enum { HCEN_FILE_PATH_SIZE = 4096 };

typedef struct hcen_file {
  bool is_open;
  int descriptor;
  dev_t device;
  ino_t inode;
  uint64_t length;
  char path[HCEN_FILE_PATH_SIZE];
} hcen_file;

/* On success, `outcome->message` is empty or tells of a changed name. */
hcen_status hcen_file_open(hcen_file *file, const char *pattern,
                           hcen_error *outcome);

/* A hcen_sink's `write`, whose context is the file. */
ptrdiff_t hcen_file_write(void *context, const void *bytes, size_t length);

/* A forked child passes false, as it shares the lock with its parent. */
void hcen_file_close(hcen_file *file, bool unlock);

/* Whether a write at this offset would raise SIGXFSZ. */
bool hcen_past_file_size_limit(uint64_t offset);

#endif

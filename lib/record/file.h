/* The default sink: a locked regular file that cannot harm the host. */
#ifndef HCEN_RECORD_FILE_H
#define HCEN_RECORD_FILE_H

#include "lib/record/naming.h"

typedef struct hcen_file {
  bool is_open;
  int descriptor;
  dev_t device;
  ino_t inode;
  mode_t mode; /* For the files that follow it. */
  uint64_t length;
  char path[HCEN_FILE_PATH_SIZE];
} hcen_file;

/* Starts on an empty file, which lies at `file->path`. False, with errno set,
 * if the descriptor is -1 or of no use. */
bool hcen_file_adopt(hcen_file *file, int descriptor);

/* A hcen_sink's `write`, whose context is the file. */
ptrdiff_t hcen_file_write(void *context, const void *bytes, size_t length);

/* Whether someone has cut the file short, as logrotate does after copying it.
 * It is then emptied, and must be begun again. */
bool hcen_file_was_cut(hcen_file *file);

/* Whether nobody has moved or removed it. */
bool hcen_file_is_in_place(const hcen_file *file);

/* A forked child passes false, as it shares the lock with its parent. */
void hcen_file_close(hcen_file *file, bool unlock);

/* Whether a write at this offset would raise SIGXFSZ. */
bool hcen_past_file_size_limit(uint64_t offset);

#endif

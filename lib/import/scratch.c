#include "lib/import/scratch.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "lib/base/error.h"

enum { MOST_IN_MEMORY = 1 << 20 };

static const char *folder(void) {
  const char *chosen = getenv("TMPDIR");
  return chosen && *chosen ? chosen : "/tmp";
}

static hcen_status fail_file(hcen_error *error) {
  return hcen_fail(error, HCEN_ERROR_IO,
                   "cannot use a temporary file in %s: %s; set TMPDIR to a "
                   "folder with room",
                   folder(), strerror(errno));
}

int hcen_open_temporary(hcen_error *error) {
  char path[PATH_MAX];
  snprintf(path, sizeof path, "%s/heapcensus.XXXXXX", folder());
  int file = mkostemp(path, O_CLOEXEC);
  if (file < 0) {
    fail_file(error);
  } else {
    unlink(path);
  }
  return file;
}

hcen_status hcen_write_temporary(int file, uint64_t offset, const void *bytes,
                                 size_t length, hcen_error *error) {
  for (size_t done = 0; done < length;) {
    ssize_t wrote = pwrite(file, (const char *)bytes + done, length - done,
                           (off_t)(offset + done));
    if (wrote <= 0) return fail_file(error);
    done += (size_t)wrote;
  }
  return HCEN_OK;
}

static hcen_status spill(hcen_scratch *scratch, hcen_error *error) {
  hcen_buffer *recent = &scratch->recent;
  if (scratch->on_disk == 0) scratch->file = hcen_open_temporary(error);
  if (scratch->file < 0) return HCEN_ERROR_IO;
  hcen_status status = hcen_write_temporary(
      scratch->file, scratch->on_disk, recent->bytes, recent->length, error);
  if (status != HCEN_OK) {
    if (scratch->on_disk == 0) close(scratch->file);
    return status;
  }
  scratch->on_disk += recent->length;
  hcen_buffer_truncate(recent, 0);
  return HCEN_OK;
}

void hcen_scratch_free(hcen_scratch *scratch) {
  if (scratch->on_disk > 0) close(scratch->file);
  scratch->on_disk = 0;
  hcen_buffer_free(&scratch->recent);
}

uint64_t hcen_scratch_length(const hcen_scratch *scratch) {
  return scratch->on_disk + scratch->recent.length;
}

hcen_status hcen_scratch_append(hcen_scratch *scratch, const void *bytes,
                                size_t length, hcen_error *error) {
  hcen_buffer_append(&scratch->recent, bytes, length);
  if (scratch->recent.failed) return hcen_fail_memory(error);
  return scratch->recent.length < MOST_IN_MEMORY ? HCEN_OK
                                                 : spill(scratch, error);
}

hcen_status hcen_scratch_read(const hcen_scratch *scratch, uint64_t offset,
                              void *bytes, size_t length, hcen_error *error) {
  uint8_t *out = bytes;
  while (length > 0 && offset < scratch->on_disk) {
    uint64_t there = scratch->on_disk - offset;
    ssize_t got = pread(scratch->file, out,
                        there < length ? (size_t)there : length, (off_t)offset);
    if (got < 0 && errno == EINTR) continue;
    if (got <= 0) return fail_file(error);
    out += got;
    offset += (size_t)got;
    length -= (size_t)got;
  }
  if (length > 0) {
    memcpy(out, scratch->recent.bytes + (offset - scratch->on_disk), length);
  }
  return HCEN_OK;
}

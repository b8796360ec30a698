#include "lib/import/raw_file.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lib/base/error.h"
#include "lib/import/scratch.h"

enum { MOST_IN_MEMORY = 1 << 20, PIECE = 1 << 16 };

/* Appends what `source` gives, until its end or until the file has `enough`. */
static hcen_status append_from(hcen_raw_file *file, int source, uint64_t enough,
                               hcen_error *error) {
  char piece[PIECE];
  while (file->size < enough) {
    poll(&(struct pollfd){.fd = source, .events = POLLIN}, 1, -1);
    ssize_t got = read(source, piece, sizeof piece);
    if (got == 0) break;
    if (got < 0) return hcen_fail_errno(error, errno, "cannot read");
    hcen_status status = hcen_write_temporary(file->descriptor, file->size,
                                              piece, (size_t)got, error);
    if (status != HCEN_OK) return status;
    file->size += (uint64_t)got;
    if (file->progress) file->progress(file->context, file->size, 0);
  }
  return HCEN_OK;
}

hcen_status hcen_raw_file_copy(hcen_raw_file *file, const void *bytes,
                               size_t length, hcen_error *error) {
  file->pipe = -1;
  file->size = length;
  file->descriptor = memfd_create("profile", MFD_CLOEXEC);
  if (file->descriptor < 0) return hcen_fail_errno(error, errno, "cannot copy");
  hcen_status status =
      hcen_write_temporary(file->descriptor, 0, bytes, length, error);
  if (status != HCEN_OK) close(file->descriptor);
  return status;
}

static hcen_status copy_start(hcen_raw_file *file, int pipe,
                              hcen_error *error) {
  hcen_status status = hcen_raw_file_copy(file, "", 0, error);
  if (status == HCEN_OK) {
    status = append_from(file, pipe, MOST_IN_MEMORY, error);
    if (status != HCEN_OK) close(file->descriptor);
  }
  if (status == HCEN_OK && file->size >= MOST_IN_MEMORY) {
    file->pipe = pipe;
  } else {
    close(pipe);
  }
  return status;
}

hcen_status hcen_raw_file_open(hcen_raw_file *file, const char *path,
                               hcen_error *error) {
  int descriptor = strcmp(path, "-") == 0
                       ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                       : open(path, O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) return hcen_fail_errno(error, errno, "cannot open");

  struct stat status;
  off_t start = lseek(descriptor, 0, SEEK_CUR);
  if (start < 0 || fstat(descriptor, &status) != 0 ||
      !S_ISREG(status.st_mode) || status.st_size < start) {
    return copy_start(file, descriptor, error);
  }
  file->descriptor = descriptor;
  file->pipe = -1;
  file->start = (uint64_t)start;
  file->size = (uint64_t)(status.st_size - start);
  return HCEN_OK;
}

void hcen_raw_file_close(hcen_raw_file *file) {
  close(file->descriptor);
  if (file->pipe >= 0) close(file->pipe);
}

hcen_status hcen_raw_file_drain(hcen_raw_file *file, hcen_error *error) {
  if (file->pipe < 0) return HCEN_OK;
  int on_disk = hcen_open_temporary(error);
  if (on_disk < 0) return HCEN_ERROR_IO;
  hcen_raw_file start = *file;
  file->descriptor = on_disk;
  file->pipe = -1;
  file->size = 0;
  lseek(start.descriptor, 0, SEEK_SET);
  hcen_status status = append_from(file, start.descriptor, UINT64_MAX, error);
  if (status == HCEN_OK) {
    status = append_from(file, start.pipe, UINT64_MAX, error);
  }
  hcen_raw_file_close(&start);
  return status;
}

#include "lib/import/raw_file.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lib/base/error.h"

hcen_status hcen_raw_file_open(hcen_raw_file *file, const char *path,
                               hcen_error *error) {
  bool named = strcmp(path, "-") != 0;
  int descriptor = named ? open(path, O_RDONLY | O_CLOEXEC) : STDIN_FILENO;
  if (descriptor < 0) return hcen_fail_errno(error, errno, "cannot open");

  struct stat status;
  off_t start = lseek(descriptor, 0, SEEK_CUR);
  bool regular = start >= 0 && fstat(descriptor, &status) == 0 &&
                 S_ISREG(status.st_mode) && status.st_size >= start;
  *file =
      (hcen_raw_file){.descriptor = descriptor,
                      .owns_descriptor = named,
                      .is_pipe = !regular,
                      .start = regular ? (uint64_t)start : 0,
                      .size = regular ? (uint64_t)(status.st_size - start) : 0};
  return HCEN_OK;
}

hcen_raw_file hcen_raw_file_over(const void *bytes, size_t length) {
  return (hcen_raw_file){.memory = bytes, .size = length, .end_seen = true};
}

void hcen_raw_file_close(hcen_raw_file *file) {
  if (file->owns_descriptor) close(file->descriptor);
  hcen_scratch_free(&file->spool);
}

static size_t at_most(size_t capacity, uint64_t available) {
  return available < capacity ? (size_t)available : capacity;
}

static size_t read_descriptor(hcen_raw_file *file, void *bytes, size_t capacity,
                              hcen_error *error) {
  for (;;) {
    ssize_t got = file->is_pipe ? read(file->descriptor, bytes, capacity)
                                : pread(file->descriptor, bytes, capacity,
                                        (off_t)(file->start + file->offset));
    if (got >= 0) return (size_t)got;
    if (errno == EAGAIN) {
      poll(&(struct pollfd){.fd = file->descriptor, .events = POLLIN}, 1, -1);
    } else if (errno != EINTR) {
      hcen_fail_errno(error, errno, "cannot read");
      return 0;
    }
  }
}

static size_t read_pipe(hcen_raw_file *file, void *bytes, size_t capacity,
                        hcen_error *error) {
  uint64_t spooled = hcen_scratch_length(&file->spool) - file->offset;
  size_t length = spooled ? at_most(capacity, spooled)
                          : read_descriptor(file, bytes, capacity, error);
  hcen_status status =
      spooled
          ? hcen_scratch_read(&file->spool, file->offset, bytes, length, error)
          : hcen_scratch_append(&file->spool, bytes, length, error);
  return status == HCEN_OK ? length : 0;
}

size_t hcen_raw_file_read(hcen_raw_file *file, void *bytes, size_t capacity,
                          hcen_error *error) {
  size_t length =
      file->end_seen ? at_most(capacity, file->size - file->offset) : capacity;
  if (length == 0) return 0;
  if (file->memory) {
    memcpy(bytes, file->memory + file->offset, length);
  } else if (file->is_pipe) {
    length = read_pipe(file, bytes, length, error);
  } else {
    length = read_descriptor(file, bytes, length, error);
  }
  file->offset += length;
  if (length == 0) {
    file->end_seen = true;
    file->size = file->offset;
  }
  return length;
}

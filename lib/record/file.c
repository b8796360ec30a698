#include "lib/record/file.h"

#include <errno.h>
#include <sys/file.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

bool hcen_file_adopt(hcen_file *file, int descriptor) {
  struct stat status;
  if (descriptor < 0) return false;
  if (fstat(descriptor, &status) != 0) {
    close(descriptor);
    return false;
  }
  flock(descriptor, LOCK_EX | LOCK_NB);
  file->is_open = true;
  file->descriptor = descriptor;
  file->device = status.st_dev;
  file->inode = status.st_ino;
  file->mode = status.st_mode & (S_IRWXU | S_IRWXG | S_IRWXO);
  file->length = 0;
  return true;
}

static bool is_our_file(const hcen_file *file, const struct stat *status) {
  return status->st_dev == file->device && status->st_ino == file->inode;
}

/* A daemon may close every descriptor and reuse ours for a file of its own. */
static bool descriptor_is_ours(const hcen_file *file, struct stat *status) {
  return file->is_open && fstat(file->descriptor, status) == 0 &&
         is_our_file(file, status);
}

bool hcen_file_is_in_place(const hcen_file *file) {
  struct stat status;
  return stat(file->path, &status) == 0 && is_our_file(file, &status);
}

bool hcen_file_was_cut(hcen_file *file) {
  struct stat status;
  if (!descriptor_is_ours(file, &status) ||
      (uint64_t)status.st_size >= file->length) {
    return false;
  }
  /* A write that raced with the cut has left bytes with no beginning. */
  if (status.st_size > 0 && ftruncate(file->descriptor, 0) != 0) return false;
  file->length = 0;
  return true;
}

bool hcen_past_file_size_limit(uint64_t offset) {
  struct rlimit limit;
  return getrlimit(RLIMIT_FSIZE, &limit) == 0 &&
         limit.rlim_cur != RLIM_INFINITY && offset >= limit.rlim_cur;
}

ptrdiff_t hcen_file_write(void *context, const void *bytes, size_t length) {
  hcen_file *file = context;
  struct stat status;
  if (!descriptor_is_ours(file, &status)) {
    errno = EBADF;
    return -1;
  }
  if (hcen_past_file_size_limit((uint64_t)status.st_size)) {
    errno = EFBIG;
    return -1;
  }
  ssize_t written = write(file->descriptor, bytes, length);
  if (written > 0) file->length += (uint64_t)written;
  return written;
}

void hcen_file_close(hcen_file *file, bool unlock) {
  struct stat status;
  if (descriptor_is_ours(file, &status)) {
    if (unlock) flock(file->descriptor, LOCK_UN);
    close(file->descriptor);
  }
  file->is_open = false;
}

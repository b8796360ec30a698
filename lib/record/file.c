#include "lib/record/file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lib/base/error.h"
#include "lib/format/wire.h"

enum { MOST_NAMES_BESIDE = 1000 };

typedef enum file_claim {
  CLAIM_TAKEN,
  CLAIM_LOCKED,
  CLAIM_FOREIGN,
  CLAIM_FAILED /* errno says why. */
} file_claim;

static bool expand_pattern(const char *pattern, char *path, size_t size) {
  size_t length = 0;
  for (const char *at = pattern; *at; at++) {
    if (at[0] == '%' && at[1] == 'p') {
      length +=
          (size_t)snprintf(path + length, size - length, "%ld", (long)getpid());
      at++;
    } else {
      path[length++] = *at;
      if (at[0] == '%' && at[1] == '%') at++;
    }
    if (length >= size) return false;
  }
  path[length] = 0;
  return true;
}

/* A host that has closed a standard stream must not print into our file. */
static int open_above_standard_streams(const char *path, int flags) {
  int descriptor =
      open(path, flags | O_RDWR | O_CREAT | O_CLOEXEC | O_NOCTTY, 0666);
  if (descriptor < 0 || descriptor > STDERR_FILENO) return descriptor;
  int moved = fcntl(descriptor, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
  close(descriptor);
  return moved;
}

static file_claim lock_and_empty(hcen_file *file, int descriptor) {
  /* Where the file system has no locks, we go on without. */
  if (flock(descriptor, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    return CLAIM_LOCKED;
  }
  char start[HCEN_MAGIC_SIZE];
  ssize_t length = pread(descriptor, start, sizeof start, 0);
  struct stat status;
  if (length < 0 || fstat(descriptor, &status) != 0) return CLAIM_FAILED;
  if (memcmp(start, HCEN_MAGIC, (size_t)length) != 0) return CLAIM_FOREIGN;
  if (ftruncate(descriptor, 0) != 0) return CLAIM_FAILED;
  file->is_open = true;
  file->descriptor = descriptor;
  file->device = status.st_dev;
  file->inode = status.st_ino;
  return CLAIM_TAKEN;
}

static file_claim claim_path(hcen_file *file, int flags) {
  int descriptor = open_above_standard_streams(file->path, flags);
  if (descriptor < 0) return CLAIM_FAILED;
  file_claim claim = lock_and_empty(file, descriptor);
  if (claim != CLAIM_TAKEN) {
    int code = errno;
    close(descriptor);
    errno = code;
  }
  return claim;
}

/* For run.census, tries run.PID.census, run.PID-2.census and so on. */
static bool claim_beside(hcen_file *file, const char *wanted) {
  static const char suffix[] = ".census";
  size_t stem = strlen(wanted);
  if (stem >= strlen(suffix) &&
      strcmp(wanted + stem - strlen(suffix), suffix) == 0) {
    stem -= strlen(suffix);
  }
  for (int attempt = 1; attempt <= MOST_NAMES_BESIDE; attempt++) {
    char counter[16] = "";
    if (attempt > 1) snprintf(counter, sizeof counter, "-%d", attempt);
    int length = snprintf(file->path, sizeof file->path, "%.*s.%ld%s%s",
                          (int)stem, wanted, (long)getpid(), counter, suffix);
    errno = ENAMETOOLONG;
    if ((size_t)length >= sizeof file->path) return false;
    file_claim claim = claim_path(file, O_EXCL);
    if (claim == CLAIM_TAKEN) return true;
    if (claim == CLAIM_FAILED && errno != EEXIST) return false;
  }
  return false;
}

hcen_status hcen_file_open(hcen_file *file, const char *pattern,
                           hcen_error *outcome) {
  *outcome = (hcen_error){0};
  if (!expand_pattern(pattern, file->path, sizeof file->path)) {
    return hcen_fail_errno(outcome, ENAMETOOLONG, "cannot write %s", pattern);
  }
  /* Opening a pipe or a device could block, and writing one raise a signal. */
  struct stat status;
  if (stat(file->path, &status) == 0 && !S_ISREG(status.st_mode)) {
    return hcen_fail(outcome, HCEN_ERROR_IO,
                     "cannot write %s: not a regular file", file->path);
  }
  file_claim claim = claim_path(file, 0);
  if (claim == CLAIM_TAKEN) return HCEN_OK;

  char wanted[sizeof file->path];
  memcpy(wanted, file->path, sizeof wanted);
  if (claim == CLAIM_FAILED || !claim_beside(file, wanted)) {
    return hcen_fail_errno(outcome, errno, "cannot write %s", file->path);
  }
  return hcen_fail(outcome, HCEN_OK, "%s %s; writing %s instead", wanted,
                   claim == CLAIM_LOCKED
                       ? "is in use by another recorder"
                       : "holds something other than a census",
                   file->path);
}

/* A daemon may close every descriptor and reuse ours for a file of its own. */
static bool descriptor_is_ours(const hcen_file *file) {
  struct stat status;
  return file->is_open && fstat(file->descriptor, &status) == 0 &&
         status.st_dev == file->device && status.st_ino == file->inode;
}

bool hcen_past_file_size_limit(uint64_t offset) {
  struct rlimit limit;
  return getrlimit(RLIMIT_FSIZE, &limit) == 0 &&
         limit.rlim_cur != RLIM_INFINITY && offset >= limit.rlim_cur;
}

ptrdiff_t hcen_file_write(void *context, const void *bytes, size_t length) {
  hcen_file *file = context;
  if (!descriptor_is_ours(file)) {
    errno = EBADF;
    return -1;
  }
  if (hcen_past_file_size_limit(file->length)) {
    errno = EFBIG;
    return -1;
  }
  ssize_t written = write(file->descriptor, bytes, length);
  if (written > 0) file->length += (uint64_t)written;
  return written;
}

void hcen_file_close(hcen_file *file, bool unlock) {
  if (descriptor_is_ours(file)) {
    if (unlock) flock(file->descriptor, LOCK_UN);
    close(file->descriptor);
  }
  file->is_open = false;
}

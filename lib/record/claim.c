#include "lib/record/claim.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lib/base/error.h"
#include "lib/format/wire.h"

/* Each is lost only to another process that starts at the same moment. */
enum { MOST_CLAIM_ATTEMPTS = 100 };

enum { ANYONE_MAY_WRITE = 0666 };

/* What lies at the path that is wanted. */
typedef enum file_tenant {
  TENANT_NONE, /* The file is empty, and now ours. */
  TENANT_GONE, /* It has been moved: look again. */
  TENANT_THIS_RUN,
  TENANT_RECORDER,
  TENANT_FOREIGN,
  TENANT_IMMOVABLE,
  TENANT_UNKNOWN /* errno says why. */
} file_tenant;

static bool has_end_record(int descriptor, off_t size) {
  enum { LONGEST_END_PAYLOAD = 10 };
  for (off_t payload = 1; payload <= LONGEST_END_PAYLOAD; payload++) {
    uint8_t bytes[HCEN_HEADER_SIZE];
    hcen_header header;
    if (pread(descriptor, bytes, sizeof bytes,
              size - payload - HCEN_HEADER_SIZE) == HCEN_HEADER_SIZE &&
        hcen_header_decode(bytes, &header) && !header.is_sync &&
        header.type == HCEN_RECORD_END) {
      return true;
    }
  }
  return false;
}

/* "run" is the first note of every file. */
static bool names_run(const char *start, size_t length, const hcen_run *run) {
  char note[sizeof "run" + sizeof run->id];
  size_t size = (size_t)snprintf(note, sizeof note, "run%c%s", 0, run->id) + 1;
  size_t offset = (size_t)2 * HCEN_HEADER_SIZE;
  return length >= offset + size && memcmp(start + offset, note, size) == 0;
}

/* Moves the file aside if it is an earlier run's profile. */
static file_tenant evict(int descriptor, const char *path, const hcen_run *run,
                         mode_t *mode) {
  /* Where the file system has no locks, we go on without. */
  bool locked =
      flock(descriptor, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
  struct stat held, named;
  char start[128];
  ssize_t length = pread(descriptor, start, sizeof start, 0);
  if (length < 0 || fstat(descriptor, &held) != 0) return TENANT_UNKNOWN;
  if (stat(path, &named) != 0 || named.st_ino != held.st_ino) {
    return TENANT_GONE;
  }
  *mode = held.st_mode & ANYONE_MAY_WRITE;
  if (locked) return run->is_given ? TENANT_THIS_RUN : TENANT_RECORDER;
  if (length == 0) return TENANT_NONE;
  if (memcmp(start, HCEN_MAGIC,
             length < HCEN_MAGIC_SIZE ? (size_t)length : HCEN_MAGIC_SIZE) !=
      0) {
    return TENANT_FOREIGN;
  }
  /* A process's own profile is unfinished after exec, and finished if it has
   * stopped recording and now starts again. */
  if (names_run(start, (size_t)length, run) &&
      (run->is_given || !has_end_record(descriptor, held.st_size))) {
    return TENANT_THIS_RUN;
  }
  char target[HCEN_FILE_PATH_SIZE];
  return realpath(path, target) && hcen_move_aside(target, NULL) == HCEN_OK
             ? TENANT_GONE
             : TENANT_IMMOVABLE;
}

static file_tenant claim_path(hcen_file *file, const hcen_run *run) {
  file_tenant tenant = TENANT_GONE;
  for (int i = 0; i < MOST_CLAIM_ATTEMPTS && tenant == TENANT_GONE; i++) {
    int descriptor = hcen_open_for_appending(file->path, O_CREAT, file->mode);
    if (descriptor < 0) return TENANT_UNKNOWN;
    tenant = evict(descriptor, file->path, run, &file->mode);
    if (tenant == TENANT_NONE) {
      return hcen_file_adopt(file, descriptor) ? tenant : TENANT_UNKNOWN;
    }
    int code = errno;
    close(descriptor);
    errno = code;
  }
  return tenant == TENANT_GONE ? TENANT_RECORDER : tenant;
}

/* Opening a pipe or a device could block, and writing one raise a signal. */
static bool is_special_file(const char *path) {
  struct stat status;
  return stat(path, &status) == 0 && !S_ISREG(status.st_mode);
}

hcen_status hcen_claim_beside(hcen_file *file, const char *wanted,
                              hcen_error *error) {
  char process[24];
  snprintf(process, sizeof process, "%ld", (long)getpid());
  if (hcen_file_adopt(
          file, hcen_create_beside(wanted, process, file->mode, file->path))) {
    return HCEN_OK;
  }
  return hcen_fail_errno(error, errno, "cannot write %s", file->path);
}

hcen_status hcen_claim(hcen_file *file, const char *wanted, const hcen_run *run,
                       hcen_error *outcome) {
  static const char *const reasons[] = {
      [TENANT_RECORDER] = "is in use by another recorder",
      [TENANT_FOREIGN] = "holds something other than a census",
      [TENANT_IMMOVABLE] = "holds an earlier census that cannot be moved"};
  *outcome = (hcen_error){0};
  if (is_special_file(wanted)) {
    return hcen_fail(outcome, HCEN_ERROR_IO,
                     "cannot write %s: not a regular file", wanted);
  }
  snprintf(file->path, sizeof file->path, "%s", wanted);
  file->mode = ANYONE_MAY_WRITE;
  file_tenant tenant = claim_path(file, run);
  if (tenant == TENANT_NONE) return HCEN_OK;
  if (tenant == TENANT_UNKNOWN) {
    return hcen_fail_errno(outcome, errno, "cannot write %s", wanted);
  }
  if (hcen_claim_beside(file, wanted, outcome) != HCEN_OK || !reasons[tenant]) {
    return outcome->status;
  }
  return hcen_fail(outcome, HCEN_OK, "%s %s; writing %s instead", wanted,
                   reasons[tenant], file->path);
}

void hcen_retire(const char *pattern, const hcen_run *run) {
  char path[HCEN_FILE_PATH_SIZE];
  if (!hcen_expand_pattern(pattern, path) || is_special_file(path)) return;
  int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY);
  if (descriptor < 0) return;
  mode_t mode;
  evict(descriptor, path, run, &mode);
  close(descriptor);
}

#include "lib/record/naming.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "lib/base/error.h"

enum { MOST_NAMES_BESIDE = 100000 };

bool hcen_expand_pattern(const char *pattern, char path[HCEN_FILE_PATH_SIZE]) {
  size_t length = 0;
  for (const char *at = pattern; *at; at++) {
    int code = at[0] == '%' ? at[1] : 0;
    if (code == 'p') {
      length += (size_t)snprintf(path + length, HCEN_FILE_PATH_SIZE - length,
                                 "%ld", (long)getpid());
    } else {
      path[length++] = (char)(code == 'c' ? ',' : *at);
    }
    if (code == 'p' || code == 'c' || code == '%') at++;
    if (length >= HCEN_FILE_PATH_SIZE) return false;
  }
  path[length] = 0;
  return true;
}

bool hcen_name_beside(const char *path, const char *infix,
                      char beside[HCEN_FILE_PATH_SIZE]) {
  static const char suffix[] = ".census";
  size_t stem = strlen(path);
  if (stem >= strlen(suffix) &&
      strcmp(path + stem - strlen(suffix), suffix) == 0) {
    stem -= strlen(suffix);
  }
  errno = ENAMETOOLONG;
  return snprintf(beside, HCEN_FILE_PATH_SIZE, "%.*s.%s%s", (int)stem, path,
                  infix, suffix) < HCEN_FILE_PATH_SIZE;
}

/* A host that has closed a standard stream must not print into our file. */
int hcen_open_for_appending(const char *path, int flags, mode_t mode) {
  int descriptor =
      open(path, flags | O_RDWR | O_APPEND | O_CLOEXEC | O_NOCTTY, mode);
  if (descriptor < 0 || descriptor > STDERR_FILENO) return descriptor;
  int moved = fcntl(descriptor, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
  close(descriptor);
  return moved;
}

int hcen_create_beside(const char *path, const char *infix, mode_t mode,
                       char beside[HCEN_FILE_PATH_SIZE]) {
  for (int attempt = 1; attempt <= MOST_NAMES_BESIDE; attempt++) {
    char counted[96];
    snprintf(counted, sizeof counted, attempt > 1 ? "%.64s-%d" : "%.64s", infix,
             attempt);
    if (!hcen_name_beside(path, counted, beside)) break;
    int descriptor = hcen_open_for_appending(beside, O_CREAT | O_EXCL, mode);
    if (descriptor >= 0 || errno != EEXIST) return descriptor;
  }
  return -1;
}

hcen_status hcen_move_aside(const char *path, hcen_error *error) {
  struct stat status;
  struct tm parts;
  char infix[32], aside[HCEN_FILE_PATH_SIZE];
  /* An empty file holds the name, so that the renaming replaces only that. */
  int holder = -1;
  if (stat(path, &status) == 0 && gmtime_r(&status.st_mtime, &parts) &&
      strftime(infix, sizeof infix, "old-%Y%m%dT%H%M%S", &parts)) {
    holder = hcen_create_beside(path, infix, S_IRUSR | S_IWUSR, aside);
  }
  bool moved = holder >= 0 && rename(path, aside) == 0;
  int code = errno;
  if (holder >= 0) close(holder);
  if (moved) return HCEN_OK;
  if (holder >= 0) unlink(aside);
  return hcen_fail_errno(error, code, "cannot move %s aside", path);
}

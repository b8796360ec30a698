#include "tools/heapcensus/io/earlier_profile.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lib/profile/profile.h"
#include "lib/text/terminal.h"
#include "tools/heapcensus/cli/command.h"
#include "tools/heapcensus/cli/messages.h"
#include "tools/heapcensus/io/file_kinds.h"
#include "tools/heapcensus/io/run_files.h"

/* A part of a rotated set is not the whole of a finished profile. */
static bool is_finished(const char *path) {
  hcen_profile *profile = hcen_profile_open(path, NULL, NULL);
  bool finished = profile && hcen_profile_scan(profile, NULL) == HCEN_OK &&
                  !hcen_profile_stops_early(profile) &&
                  !hcen_profile_damaged(profile);
  const char *part = finished ? hcen_profile_note(profile, "part") : NULL;
  finished &= !part || strcmp(part, "1") == 0;
  hcen_profile_close(profile);
  return finished;
}

static bool reserve_beside(const char *path, const char *infix,
                           char beside[HCEN_FILE_PATH_SIZE]) {
  int holder = hcen_create_beside(path, infix, DEFFILEMODE, beside);
  return holder >= 0 && close(holder) == 0;
}

/* The recorder would do this itself, under a name that we could not know. */
static int step_aside(char path[HCEN_FILE_PATH_SIZE], const char *reason) {
  char process[24], beside[HCEN_FILE_PATH_SIZE];
  snprintf(process, sizeof process, "%d", getpid());
  if (!reserve_beside(path, process, beside)) {
    return fail("cannot write beside %s: %s", path, strerror(errno));
  }
  print_warning("%s %s; writing %s instead", path, reason, beside);
  memcpy(path, beside, sizeof beside);
  return STATUS_DONE;
}

static int move_aside(const char *path, earlier_profile *earlier) {
  char target[HCEN_FILE_PATH_SIZE];
  struct stat link;
  bool is_link = lstat(path, &link) == 0 && S_ISLNK(link.st_mode);
  if (is_link && realpath(path, target)) path = target;
  earlier->is_finished = is_finished(path);
  bool is_reserved = reserve_beside(path, "old", earlier->path);
  if (is_reserved && rename(path, earlier->path) == 0) return STATUS_DONE;
  int status = fail("cannot move %s aside: %s", path, strerror(errno));
  if (is_reserved) unlink(earlier->path);
  *earlier->path = '\0';
  return status;
}

int make_way(char path[HCEN_FILE_PATH_SIZE], earlier_profile *earlier) {
  *earlier = (earlier_profile){0};
  struct stat facts;
  if (stat(path, &facts) != 0) return STATUS_DONE;
  if (!S_ISREG(facts.st_mode)) {
    return fail("%s is not a regular file; choose another -o", path);
  }
  if (is_being_recorded(path)) {
    return step_aside(path, "is in use by another recorder");
  }
  if (facts.st_size == 0) return STATUS_DONE;
  return is_file_of_kind(path, "census")
             ? move_aside(path, earlier)
             : step_aside(path, "holds something other than a census");
}

void settle_earlier_profile(const earlier_profile *earlier, bool is_replaced) {
  if (!*earlier->path ||
      (is_replaced && earlier->is_finished && unlink(earlier->path) == 0)) {
    return;
  }
  hcen_print(stderr, HCEN_DIM, "The earlier profile is now in %s\n",
             earlier->path);
}

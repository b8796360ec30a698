#include "lib/record/run.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lib/base/hash.h"
#include "lib/base/kernel_text.h"

const char *hcen_trusted_variable(const char *name) {
#if defined(__linux__)
  return secure_getenv(name);
#else
  return getuid() == geteuid() && getgid() == getegid() ? getenv(name) : NULL;
#endif
}

/* Process ids repeat, above all in containers. */
static uint64_t hash_this_process(void) {
  struct stat ids = {0};
  stat("/proc/self/ns/pid", &ids);
  uint64_t facts[] = {(uint64_t)getpid(), hcen_process_start_ns(), ids.st_ino};
  char boot[64];
  size_t length = hcen_read_kernel_text("/proc/sys/kernel/random/boot_id", boot,
                                        sizeof boot);
  return hcen_hash(facts, sizeof facts, hcen_hash(boot, length, 0));
}

hcen_run hcen_this_run(const char *given) {
  hcen_run run = {.is_given = given[0] != 0};
  if (run.is_given) {
    snprintf(run.id, sizeof run.id, "%s", given);
  } else {
    snprintf(run.id, sizeof run.id, "%016" PRIx64, hash_this_process());
  }
  return run;
}

/* Removing an empty file needs no room on the disk, and loses nothing. */
void hcen_tell_of_failure(void) {
  const char *path = hcen_trusted_variable("HEAPCENSUS_FAILED");
  struct stat status;
  if (path && lstat(path, &status) == 0 && S_ISREG(status.st_mode) &&
      status.st_size == 0) {
    unlink(path);
  }
}

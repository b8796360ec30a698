#include "tools/heapcensus/launch/installation.h"

#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

bool find_installed(const char *relative, char path[PATH_MAX]) {
  char program[PATH_MAX];
  if (!realpath("/proc/self/exe", program)) return false;
  const char *prefix = dirname(dirname(program));
  return snprintf(path, PATH_MAX, "%s/%s", prefix, relative) < PATH_MAX &&
         access(path, R_OK) == 0;
}

/* Clocks, files and the process. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "examples/scheme/primitives/primitives.h"

/* The variant names the clock. */
static value microseconds(arguments args) {
  (void)args;
  struct timespec now;
  clock_gettime(variant(), &now);
  return fixnum(now.tv_sec * 1000000 + now.tv_nsec / 1000);
}

static value file_exists(arguments args) {
  return boolean(access(expect_text(args.at[0]), F_OK) == 0);
}

static value delete_file(arguments args) {
  const char *name = expect_text(args.at[0]);
  if (unlink(name) != 0) {
    fail_as(FILE_ERROR, "cannot delete %s: %s", name, strerror(errno));
  }
  return UNSPECIFIED;
}

static value environment_variable(arguments args) {
  const char *text = getenv(expect_text(args.at[0]));
  return text ? make_string(text) : FALSE;
}

static value exit_now(arguments args) {
  value given = args.count ? args.at[0] : TRUE;
  if (is_fixnum(given)) finish((int)(fixnum_value(given) & 255));
  finish(given == FALSE ? EXIT_FAILURE : EXIT_SUCCESS);
}

const primitive system_primitives[] = {
    {"current-jiffy", microseconds, 0, 0, CLOCK_MONOTONIC},
    {"%calendar-jiffy", microseconds, 0, 0, CLOCK_REALTIME},
    {"%processor-jiffy", microseconds, 0, 0, CLOCK_THREAD_CPUTIME_ID},
    {"file-exists?", file_exists, 1, 1, 0},
    {"delete-file", delete_file, 1, 1, 0},
    {"get-environment-variable", environment_variable, 1, 1, 0},
    {"emergency-exit", exit_now, 0, 1, 0},
    {0},
};

/* The one place where the library prints, and only when asked to. */
#include <errno.h>
#include <poll.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "heapcensus/record.h"
#include "lib/record/file.h"

/* A closed pipe raises SIGPIPE, and a file at the size limit SIGXFSZ. */
static bool stderr_would_raise_signal(void) {
  struct pollfd stream = {.fd = STDERR_FILENO, .events = POLLOUT};
  if (poll(&stream, 1, 0) > 0 && (stream.revents & (POLLERR | POLLHUP))) {
    return true;
  }
  struct stat status;
  return fstat(STDERR_FILENO, &status) == 0 && S_ISREG(status.st_mode) &&
         hcen_past_file_size_limit((uint64_t)status.st_size);
}

void hcen_report_to_stderr(void *context, const char *message) {
  (void)context;
  int saved_errno = errno;
  /* Not through stdio, whose lock a paused thread may hold. */
  char line[1024];
  int length = snprintf(line, sizeof line, "heapcensus: %.1000s\n", message);
  while (length > 0 && !stderr_would_raise_signal() &&
         write(STDERR_FILENO, line, (size_t)length) < 0 && errno == EINTR) {
  }
  errno = saved_errno;
}

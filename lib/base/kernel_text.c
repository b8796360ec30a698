#include "lib/base/kernel_text.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "lib/base/clock.h"

size_t hcen_read_kernel_text(const char *path, char *text, size_t size) {
  size_t length = 0;
  int descriptor = open(path, O_RDONLY | O_CLOEXEC);
  while (descriptor >= 0 && length < size - 1) {
    ssize_t more = read(descriptor, text + length, size - 1 - length);
    if (more <= 0) break;
    length += (size_t)more;
  }
  if (descriptor >= 0) close(descriptor);
  text[length] = 0;
  return length;
}

uint64_t hcen_number_after(const char *text, const char *label) {
  const char *at = strstr(text, label);
  return at ? strtoull(at + strlen(label), NULL, 10) : 0;
}

uint64_t hcen_process_start_ns(void) {
  enum { FIELDS_FROM_NAME_TO_START = 20 };
  char text[1024];
  hcen_read_kernel_text("/proc/self/stat", text, sizeof text);
  const char *at = strrchr(text, ')');
  for (int i = 0; at && i < FIELDS_FROM_NAME_TO_START; i++) {
    at = strchr(at + 1, ' ');
  }
  if (!at) return 0;
  return hcen_number_after(at, " ") *
         (HCEN_SECOND / (uint64_t)sysconf(_SC_CLK_TCK));
}

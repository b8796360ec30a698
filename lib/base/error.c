#include "lib/base/error.h"

#include <stdio.h>
#include <string.h>

hcen_status hcen_vfail(hcen_error *error, hcen_status status,
                       const char *format, va_list arguments) {
  if (!error) return status;
  error->status = status;
  vsnprintf(error->message, sizeof error->message, format, arguments);
  /* Messages quote input, and must stay one line of plain text. */
  for (char *at = error->message; *at; at++) {
    if ((unsigned char)*at < 0x20 || *at == 0x7f) *at = '?';
  }
  return status;
}

hcen_status hcen_fail(hcen_error *error, hcen_status status, const char *format,
                      ...) {
  va_list arguments;
  va_start(arguments, format);
  hcen_vfail(error, status, format, arguments);
  va_end(arguments);
  return status;
}

hcen_status hcen_fail_errno(hcen_error *error, int code, const char *format,
                            ...) {
  hcen_error place;
  va_list arguments;
  va_start(arguments, format);
  hcen_vfail(&place, HCEN_ERROR_IO, format, arguments);
  va_end(arguments);
  return hcen_fail(error, HCEN_ERROR_IO, "%.400s: %s", place.message,
                   strerror(code));
}

hcen_status hcen_fail_memory(hcen_error *error) {
  return hcen_fail(error, HCEN_ERROR_MEMORY, "out of memory");
}

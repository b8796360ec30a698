/* Filling in a hcen_error. */
#ifndef HCEN_BASE_ERROR_H
#define HCEN_BASE_ERROR_H

#include <stdarg.h>

#include "heapcensus/common.h"
#include "lib/base/compiler.h"

/* Each returns `status`, and accepts a NULL `error`. */
hcen_status hcen_fail(hcen_error *error, hcen_status status, const char *format,
                      ...) HCEN_PRINTF(3, 4);
hcen_status hcen_vfail(hcen_error *error, hcen_status status,
                       const char *format, va_list arguments) HCEN_PRINTF(3, 0);

/* HCEN_ERROR_IO, with ": " and the text of the errno `code` appended. */
hcen_status hcen_fail_errno(hcen_error *error, int code, const char *format,
                            ...) HCEN_PRINTF(3, 4);

hcen_status hcen_fail_memory(hcen_error *error);

#endif

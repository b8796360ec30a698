/* The small text files of /proc and /sys, read with no allocation. */
#ifndef HCEN_BASE_KERNEL_TEXT_H
#define HCEN_BASE_KERNEL_TEXT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Reads as much as fits, and ends it with a NUL. Returns its length, which is
 * zero if the file cannot be read. */
size_t hcen_read_kernel_text(const char *path, char *text, size_t size);

/* The number that stands after the first `label` in `text`, or zero. */
uint64_t hcen_number_after(const char *text, const char *label);

/* When this process was created, in nanoseconds since boot; or zero. */
uint64_t hcen_process_start_ns(void);

#endif

/* A growing string of bytes. A zeroed one is empty and uses the C library's
 * allocator. A failed append sets `failed` and makes later ones do nothing, so
 * a run of appends needs one check. */
#ifndef HCEN_BASE_BUFFER_H
#define HCEN_BASE_BUFFER_H

#include <stdbool.h>
#include <stdint.h>

#include "heapcensus/common.h"
#include "lib/base/compiler.h"

typedef struct hcen_buffer {
  const hcen_allocator *allocator;
  uint8_t *bytes;
  size_t length;
  size_t capacity;
  bool failed;
} hcen_buffer;

void hcen_buffer_free(hcen_buffer *buffer);

/* Keeps the first `length` bytes, and forgets a failure. */
void hcen_buffer_truncate(hcen_buffer *buffer, size_t length);

/* Makes room for `extra` more bytes. */
bool hcen_buffer_reserve(hcen_buffer *buffer, size_t extra);

void hcen_buffer_append(hcen_buffer *buffer, const void *bytes, size_t length);
void hcen_buffer_append_text(hcen_buffer *buffer, const char *text);
void hcen_buffer_printf(hcen_buffer *buffer, const char *format, ...)
    HCEN_PRINTF(2, 3);

/* Unsigned LEB128. */
void hcen_buffer_append_varint(hcen_buffer *buffer, uint64_t value);

/* The contents as a C string, until the next change; "" after a failure. */
const char *hcen_buffer_text(hcen_buffer *buffer);

#endif

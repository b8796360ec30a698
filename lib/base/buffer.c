#include "lib/base/buffer.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "lib/base/memory.h"

enum { SMALLEST_BUFFER = 64, LONGEST_VARINT = 10 };

void hcen_buffer_free(hcen_buffer *buffer) {
  hcen_release(buffer->allocator, buffer->bytes, buffer->capacity);
  *buffer = (hcen_buffer){.allocator = buffer->allocator};
}

void hcen_buffer_truncate(hcen_buffer *buffer, size_t length) {
  if (length < buffer->length) buffer->length = length;
  buffer->failed = false;
}

bool hcen_buffer_reserve(hcen_buffer *buffer, size_t extra) {
  if (buffer->failed) return false;
  if (buffer->bytes && extra <= buffer->capacity - buffer->length) return true;
  size_t needed = buffer->length + extra;
  buffer->failed =
      needed < extra ||
      !hcen_reserve(buffer->allocator, &buffer->bytes, &buffer->capacity,
                    needed < SMALLEST_BUFFER ? SMALLEST_BUFFER : needed, 1);
  return !buffer->failed;
}

void hcen_buffer_append(hcen_buffer *buffer, const void *bytes, size_t length) {
  if (length == 0 || !hcen_buffer_reserve(buffer, length)) return;
  memcpy(buffer->bytes + buffer->length, bytes, length);
  buffer->length += length;
}

void hcen_buffer_append_text(hcen_buffer *buffer, const char *text) {
  hcen_buffer_append(buffer, text, strlen(text));
}

void hcen_buffer_printf(hcen_buffer *buffer, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  int length = vsnprintf(NULL, 0, format, arguments);
  va_end(arguments);
  if (length < 0) buffer->failed = true;
  if (!hcen_buffer_reserve(buffer, (size_t)length + 1)) return;
  va_start(arguments, format);
  vsnprintf((char *)buffer->bytes + buffer->length, (size_t)length + 1, format,
            arguments);
  va_end(arguments);
  buffer->length += (size_t)length;
}

void hcen_buffer_append_varint(hcen_buffer *buffer, uint64_t value) {
  if (!hcen_buffer_reserve(buffer, LONGEST_VARINT)) return;
  uint8_t *at = buffer->bytes + buffer->length;
  for (; value >= 0x80; value >>= 7) *at++ = (uint8_t)(value | 0x80);
  *at++ = (uint8_t)value;
  buffer->length = (size_t)(at - buffer->bytes);
}

const char *hcen_buffer_text(hcen_buffer *buffer) {
  if (!hcen_buffer_reserve(buffer, 1)) return "";
  buffer->bytes[buffer->length] = 0;
  return (const char *)buffer->bytes;
}

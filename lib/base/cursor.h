/* Bounds-checked reading. A read past the end sets `failed` and yields zeros
 * from then on, so a run of reads needs one check. */
#ifndef HCEN_BASE_CURSOR_H
#define HCEN_BASE_CURSOR_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

typedef struct hcen_cursor {
  const uint8_t *at;
  size_t left;
  bool failed;
} hcen_cursor;

static inline hcen_cursor hcen_cursor_over(const void *bytes, size_t length) {
  hcen_cursor cursor = {(const uint8_t *)bytes, length, false};
  return cursor;
}

static inline void hcen_cursor_fail(hcen_cursor *cursor) {
  cursor->failed = true;
  cursor->left = 0;
}

/* The next `length` bytes, or NULL. */
static inline const uint8_t *hcen_cursor_take(hcen_cursor *cursor,
                                              uint64_t length) {
  if (length > cursor->left) {
    hcen_cursor_fail(cursor);
    return NULL;
  }
  const uint8_t *bytes = cursor->at;
  if (length > 0) cursor->at += length;
  cursor->left -= (size_t)length;
  return bytes;
}

static inline uint64_t hcen_cursor_big_endian(hcen_cursor *cursor,
                                              size_t width) {
  const uint8_t *bytes = hcen_cursor_take(cursor, width);
  if (cursor->failed) return 0;
  uint64_t value = 0;
  for (size_t i = 0; i < width; i++) value = value << 8 | bytes[i];
  return value;
}

static inline uint64_t hcen_cursor_little_endian(hcen_cursor *cursor,
                                                 size_t width) {
  const uint8_t *bytes = hcen_cursor_take(cursor, width);
  if (cursor->failed) return 0;
  uint64_t value = 0;
  for (size_t i = width; i > 0; i--) value = value << 8 | bytes[i - 1];
  return value;
}

/* Unsigned LEB128 of at most 64 bits. */
static inline uint64_t hcen_cursor_varint(hcen_cursor *cursor) {
  uint64_t value = 0;
  for (unsigned shift = 0; shift < 64; shift += 7) {
    const uint8_t *byte = hcen_cursor_take(cursor, 1);
    if (!byte || (shift == 63 && *byte > 1)) break;
    value |= (uint64_t)(*byte & 0x7f) << shift;
    if (*byte < 0x80) return value;
  }
  hcen_cursor_fail(cursor);
  return 0;
}

/* A NUL-terminated string, in place; "" on failure. */
static inline const char *hcen_cursor_string(hcen_cursor *cursor) {
  const uint8_t *end =
      cursor->left ? (const uint8_t *)memchr(cursor->at, 0, cursor->left)
                   : NULL;
  if (!end) {
    hcen_cursor_fail(cursor);
    return "";
  }
  return (const char *)hcen_cursor_take(cursor, (size_t)(end - cursor->at) + 1);
}

#endif

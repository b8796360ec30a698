/* Reads a section of a compiled file. Past its end, everything reads as zero.
 */
#ifndef HCEN_GUILE_BYTES_H
#define HCEN_GUILE_BYTES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

typedef struct hcen_bytes {
  const uint8_t *at, *end;
} hcen_bytes;

static inline size_t hcen_bytes_left(hcen_bytes bytes) {
  return (size_t)(bytes.end - bytes.at);
}

static inline hcen_bytes hcen_bytes_from(hcen_bytes bytes, size_t offset) {
  bytes.at = offset < hcen_bytes_left(bytes) ? bytes.at + offset : bytes.end;
  return bytes;
}

static inline bool hcen_bytes_take(hcen_bytes *bytes, void *out, size_t size) {
  bool fits = size <= hcen_bytes_left(*bytes);
  if (fits) {
    memcpy(out, bytes->at, size);
  } else {
    memset(out, 0, size);
  }
  *bytes = hcen_bytes_from(*bytes, size);
  return fits;
}

static inline bool hcen_bytes_peek(hcen_bytes bytes, size_t offset, void *out,
                                   size_t size) {
  bytes = hcen_bytes_from(bytes, offset);
  return hcen_bytes_take(&bytes, out, size);
}

static inline uint8_t hcen_bytes_byte(hcen_bytes *bytes) {
  return bytes->at < bytes->end ? *bytes->at++ : 0;
}

/* LEB128. A signed number wraps around. */
static inline uint32_t hcen_bytes_number(hcen_bytes *bytes, bool is_signed) {
  uint64_t number = 0;
  for (unsigned shift = 7;; shift += 7) {
    uint8_t byte = hcen_bytes_byte(bytes);
    number |= (uint64_t)(byte & 0x7f) << (shift - 7);
    if (byte & 0x80 && shift < 56) continue;
    if (is_signed && byte & 0x40) number -= UINT64_C(1) << shift;
    return (uint32_t)number;
  }
}

/* NULL if the string there is empty or has no end. */
static inline const char *hcen_bytes_string(hcen_bytes bytes, size_t offset) {
  bytes = hcen_bytes_from(bytes, offset);
  bool has_text = bytes.at < bytes.end && *bytes.at;
  return has_text && memchr(bytes.at, 0, hcen_bytes_left(bytes))
             ? (const char *)bytes.at
             : NULL;
}

#endif

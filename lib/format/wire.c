#include "lib/format/wire.h"

#include <string.h>

#include "lib/base/cursor.h"
#include "lib/base/hash.h"

enum { CHECKED_HEADER_BYTES = HCEN_HEADER_SIZE - 4 };

uint32_t hcen_checksum(const void *bytes, size_t length) {
  return (uint32_t)hcen_hash(bytes, length, 0);
}

static void put_little_endian(uint8_t *bytes, uint32_t value, size_t width) {
  for (size_t i = 0; i < width; i++) bytes[i] = (uint8_t)(value >> 8 * i);
}

void hcen_header_encode(const hcen_header *header,
                        uint8_t bytes[HCEN_HEADER_SIZE]) {
  if (header->is_sync) {
    static const uint8_t magic[] = HCEN_MAGIC;
    memcpy(bytes, magic, HCEN_MAGIC_SIZE);
    put_little_endian(bytes + 8, header->version, 4);
  } else {
    put_little_endian(bytes, header->type, 2);
    put_little_endian(bytes + 2, header->flags, 2);
    put_little_endian(bytes + 4, header->length, 4);
    put_little_endian(bytes + 8, header->checksum, 4);
  }
  put_little_endian(bytes + CHECKED_HEADER_BYTES,
                    hcen_checksum(bytes, CHECKED_HEADER_BYTES), 4);
}

bool hcen_header_decode(const uint8_t bytes[HCEN_HEADER_SIZE],
                        hcen_header *header) {
  hcen_cursor cursor = hcen_cursor_over(bytes, HCEN_HEADER_SIZE);
  *header = (hcen_header){0};
  if (memcmp(bytes, HCEN_MAGIC, HCEN_MAGIC_SIZE) == 0) {
    header->is_sync = true;
    hcen_cursor_take(&cursor, HCEN_MAGIC_SIZE);
    header->version = (uint32_t)hcen_cursor_little_endian(&cursor, 4);
  } else {
    header->type = (unsigned)hcen_cursor_little_endian(&cursor, 2);
    header->flags = (unsigned)hcen_cursor_little_endian(&cursor, 2);
    header->length = (uint32_t)hcen_cursor_little_endian(&cursor, 4);
    header->checksum = (uint32_t)hcen_cursor_little_endian(&cursor, 4);
  }
  return hcen_cursor_little_endian(&cursor, 4) ==
         hcen_checksum(bytes, CHECKED_HEADER_BYTES);
}

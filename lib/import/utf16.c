#include "lib/import/utf16.h"

#include <string.h>

enum { HIGH_SURROGATE = 0xd800, LOW_SURROGATE = 0xdc00, SURROGATE_BITS = 10 };

bool hcen_utf16_detect(hcen_utf16 *decoder, const uint8_t *bytes,
                       size_t length) {
  hcen_buffer_truncate(&decoder->pending, 0);
  decoder->big_endian = length >= 2 && memcmp(bytes, "\xfe\xff", 2) == 0;
  return decoder->big_endian ||
         (length >= 2 && memcmp(bytes, "\xff\xfe", 2) == 0);
}

static uint32_t unit_at(const hcen_utf16 *decoder, size_t offset) {
  const uint8_t *at = decoder->pending.bytes + offset;
  return (uint32_t)at[!decoder->big_endian] << 8 | at[decoder->big_endian];
}

static bool is_surrogate(uint32_t unit, uint32_t first) {
  return (unit - first) >> SURROGATE_BITS == 0;
}

static void append_utf8(hcen_buffer *text, uint32_t code) {
  static const uint8_t LEADS[] = {0, 0xc0, 0xe0, 0xf0};
  size_t trailing = (size_t)(code >= 0x80) + (code >= 0x800) + (code > 0xffff);
  uint8_t bytes[4];
  for (size_t i = trailing; i > 0; i--, code >>= 6) {
    bytes[i] = (uint8_t)(0x80 | (code & 0x3f));
  }
  bytes[0] = (uint8_t)(LEADS[trailing] | code);
  hcen_buffer_append(text, bytes, trailing + 1);
}

void hcen_utf16_convert(hcen_utf16 *decoder, hcen_buffer *text, size_t start) {
  hcen_buffer *pending = &decoder->pending;
  hcen_buffer_append(pending, text->bytes + start, text->length - start);
  text->length = start;
  text->failed |= pending->failed;
  size_t done = 0;
  for (; pending->length - done >= 2; done += 2) {
    uint32_t code = unit_at(decoder, done);
    if (is_surrogate(code, HIGH_SURROGATE)) {
      if (pending->length - done < 4) break;
      uint32_t low = unit_at(decoder, done + 2);
      if (is_surrogate(low, LOW_SURROGATE)) {
        code = 0x10000 + ((code - HIGH_SURROGATE) << SURROGATE_BITS) +
               (low - LOW_SURROGATE);
        done += 2;
      }
    }
    append_utf8(text, code);
  }
  pending->length -= done;
  if (done > 0) memmove(pending->bytes, pending->bytes + done, pending->length);
}

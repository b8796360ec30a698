/* UTF-16 to UTF-8, in pieces. Windows PowerShell saves redirected text so. */
#ifndef HCEN_IMPORT_UTF16_H
#define HCEN_IMPORT_UTF16_H

#include "lib/base/buffer.h"

typedef struct hcen_utf16 {
  bool big_endian;
  hcen_buffer pending; /* Bytes that are not yet a whole character. */
} hcen_utf16;

/* Whether the bytes start with a byte-order mark, which sets the order. */
bool hcen_utf16_detect(hcen_utf16 *decoder, const uint8_t *bytes,
                       size_t length);

/* Converts the bytes of `text` from `start` on. It fails without memory. */
void hcen_utf16_convert(hcen_utf16 *decoder, hcen_buffer *text, size_t start);

#endif

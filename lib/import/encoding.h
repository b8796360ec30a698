/* Text that starts with a byte-order mark, as UTF-8. Windows PowerShell saves
 * redirected text in UTF-16. */
#ifndef HCEN_IMPORT_ENCODING_H
#define HCEN_IMPORT_ENCODING_H

#include "lib/base/buffer.h"

typedef struct hcen_encoding hcen_encoding;

/* Takes the mark off a file's first bytes, and converts them. Gives NULL if
 * later bytes need no converting, and on failure, which sets `error`. */
hcen_encoding *hcen_encoding_open(hcen_buffer *start, hcen_error *error);
void hcen_encoding_close(hcen_encoding *encoding);

/* Converts the bytes of `text` from `start` on. It fails without memory. */
void hcen_encoding_convert(hcen_encoding *encoding, hcen_buffer *text,
                           size_t start);

#endif

/* Numbers as short text, which page/packing.js unpacks. A page takes about as
 * long to load as it has bytes.
 *
 * A number is base-32 digits, lowest first, all but the last raised by 32 and
 * spelled in the URL alphabet of base 64. A signed one is zigzag-coded. */
#ifndef HCEN_REPORT_PACKING_H
#define HCEN_REPORT_PACKING_H

#include "lib/base/buffer.h"
#include "lib/text/json.h"

void hcen_pack_number(hcen_buffer *out, uint64_t number);
void hcen_pack_signed(hcen_buffer *out, int64_t number);

/* Writes the text as a string, and frees it. False if it lacked memory. */
bool hcen_write_packed(hcen_json *json, const char *key, hcen_buffer *packed);

#endif

/* Text from a profile, made safe to show.
 *
 * A byte that cannot be shown becomes \xHH. A backslash is escaped only where
 * it would read as such an escape, so ordinary names are unchanged and two
 * different names never come out the same. */
#ifndef HCEN_TEXT_ESCAPE_H
#define HCEN_TEXT_ESCAPE_H

#include <stdio.h>

#include "lib/base/buffer.h"

/* Appends one line of valid UTF-8 that holds no control character. */
void hcen_append_escaped(hcen_buffer *out, const char *text);

/* Prints the same. */
void hcen_print_escaped(FILE *out, const char *text);

/* Appends valid UTF-8, for formats that can carry control characters. */
void hcen_append_valid_utf8(hcen_buffer *out, const char *text);

/* The length of the character that starts `text`, or 0 if its first byte must
 * be escaped in any format. */
size_t hcen_next_character(const char *text, uint32_t *character);

#endif

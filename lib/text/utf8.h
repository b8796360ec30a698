/* Decoding UTF-8, whatever the locale. */
#ifndef HCEN_TEXT_UTF8_H
#define HCEN_TEXT_UTF8_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The length of the character that starts a C string, or 0 if the bytes are
 * not valid UTF-8. */
size_t hcen_utf8_decode(const char *text, uint32_t *character);

/* Whether a terminal would act on the character instead of showing it: the
 * controls, the line separators and the overrides of text direction. */
bool hcen_is_control(uint32_t character);

/* How many terminal cells escaped text takes. */
size_t hcen_display_width(const char *text);

/* How many bytes of `text` fit in `width` cells. */
size_t hcen_bytes_in_width(const char *text, size_t width);

#endif

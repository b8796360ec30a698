/* The one parser of decimal numbers. It is exact, allocates nothing and ignores
 * the locale, none of which holds for strtod. */
#ifndef HCEN_BASE_DECIMAL_H
#define HCEN_BASE_DECIMAL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Reads all of the text as digits with at most one decimal point or comma, and
 * gives it times `scale`, rounded. `scale` is from 1 to 2^56. False for other
 * text, or if the result does not fit. */
bool hcen_scale_decimal(const char *text, size_t length, uint64_t scale,
                        uint64_t *value);

#endif

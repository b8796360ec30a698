/* Numbers as people read and type them, whatever the locale. */
#ifndef HCEN_TEXT_UNITS_H
#define HCEN_TEXT_UNITS_H

#include <stdbool.h>
#include <stdint.h>

#include "lib/base/buffer.h"

/* Returned by value, so that printf("%s", hcen_format_bytes(n).text) works.
 * The text lasts only to the end of that expression. */
typedef struct hcen_figure {
  char text[32];
} hcen_figure;

hcen_figure hcen_format_bytes(uint64_t bytes);          /* 912 B, 34.4 KiB */
hcen_figure hcen_format_count(uint64_t count);          /* 1,234,567 */
hcen_figure hcen_format_duration(uint64_t nanoseconds); /* 30.0 ms, 1.50 s */
hcen_figure hcen_format_time(uint64_t nanoseconds);     /* 0.030 s, 50.000 s */
hcen_figure hcen_format_share(uint64_t part, uint64_t whole); /* 12.5% */

/* By a value column's unit: "bytes", "nanoseconds", or else a count. */
hcen_figure hcen_format_value(uint64_t value, const char *unit);

/* With its sign: +1.50 KiB, -800 B, 0 B. */
hcen_figure hcen_format_change(uint64_t before, uint64_t after,
                               const char *unit);

/* "s" unless `count` is 1. */
const char *hcen_plural(uint64_t count);

/* Plain digits, for other programs. Seconds are exact: 1.5, 0.000000001. */
void hcen_append_decimal(hcen_buffer *out, uint64_t value);
void hcen_append_seconds(hcen_buffer *out, uint64_t nanoseconds);

/* Each fails unless all of `text` is a number that fits. */
bool hcen_parse_count(const char *text, uint64_t *count);
/* 4096, 512K, 1.5GiB, 64MB: every suffix is a power of 1024. */
bool hcen_parse_bytes(const char *text, uint64_t *bytes);
/* 1.5 (seconds), 30ms, 2m; also ns, us, s and h. */
bool hcen_parse_duration(const char *text, uint64_t *nanoseconds);
/* 10%, 0.5%: parts per million. */
bool hcen_parse_percent(const char *text, uint64_t *parts_per_million);

#endif

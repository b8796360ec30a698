/* A streaming JSON writer.
 *
 *   hcen_json json = {.file = stdout};
 *   hcen_json_begin_object(&json, NULL);
 *   hcen_json_string(&json, "name", name);
 *   hcen_json_end_object(&json);
 *   hcen_json_end_line(&json);
 *   if (!hcen_json_finish(&json)) ...
 *
 * Each value takes its `key`, which is NULL in an array and at the top. The
 * output is valid UTF-8 with no raw control character; invalid bytes are shown
 * as in escape.h. */
#ifndef HCEN_TEXT_JSON_H
#define HCEN_TEXT_JSON_H

#include <stdio.h>

#include "lib/base/buffer.h"

typedef struct hcen_json {
  FILE *file;     /* If NULL, all the output stays in `text`. */
  bool in_script; /* Also escape <, > and &, for use inside HTML. */
  hcen_buffer text;
  bool needs_comma;
} hcen_json;

void hcen_json_begin_object(hcen_json *json, const char *key);
void hcen_json_end_object(hcen_json *json);
void hcen_json_begin_array(hcen_json *json, const char *key);
void hcen_json_end_array(hcen_json *json);

/* A NULL `value` is written as null. */
void hcen_json_string(hcen_json *json, const char *key, const char *value);
void hcen_json_uint(hcen_json *json, const char *key, uint64_t value);
/* `after` minus `before`, exactly. */
void hcen_json_change(hcen_json *json, const char *key, uint64_t before,
                      uint64_t after);
/* Nine significant digits; null unless finite. */
void hcen_json_double(hcen_json *json, const char *key, double value);
void hcen_json_seconds(hcen_json *json, const char *key, uint64_t nanoseconds);
void hcen_json_bool(hcen_json *json, const char *key, bool value);
/* A value, or a run of members, that is JSON already. */
void hcen_json_raw(hcen_json *json, const char *key, const char *text);

/* Ends a top-level value with a newline. */
void hcen_json_end_line(hcen_json *json);

/* Writes what is left and frees the text. False if memory ran out; errors of
 * the file are left for ferror. */
bool hcen_json_finish(hcen_json *json);

#endif

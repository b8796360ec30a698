#include "lib/text/json.h"

#include <math.h>
#include <string.h>

#include "lib/text/escape.h"
#include "lib/text/units.h"
#include "lib/text/utf8.h"

enum { DRAIN_AT = 1 << 16 };

static void put(hcen_json *json, char byte) {
  hcen_buffer_append(&json->text, &byte, 1);
}

static void drain(hcen_json *json) {
  if (!json->file || json->text.failed || !json->text.length) return;
  fwrite(json->text.bytes, 1, json->text.length, json->file);
  hcen_buffer_truncate(&json->text, 0);
}

static bool is_plain_ascii(char byte) {
  return byte >= ' ' && byte <= '~' && byte != '"' && byte != '\\' &&
         byte != '<' && byte != '>' && byte != '&';
}

/* Returns how many bytes it took. */
static size_t put_character(hcen_json *json, const char *text) {
  uint32_t character;
  size_t length = hcen_next_character(text, &character);
  if (!length) {
    hcen_buffer_printf(&json->text, "\\\\x%02x", (unsigned char)*text);
    return 1;
  }
  if (hcen_is_control(character) || (json->in_script && strchr("<>&", *text))) {
    hcen_buffer_printf(&json->text, "\\u%04x", (unsigned)character);
    return length;
  }
  if (*text == '"' || *text == '\\') put(json, '\\');
  hcen_buffer_append(&json->text, text, length);
  return length;
}

static void put_string(hcen_json *json, const char *text) {
  put(json, '"');
  while (*text) {
    size_t plain = 0;
    while (is_plain_ascii(text[plain])) plain++;
    hcen_buffer_append(&json->text, text, plain);
    text += plain;
    if (*text) text += put_character(json, text);
  }
  put(json, '"');
}

static void begin_value(hcen_json *json, const char *key) {
  if (json->text.length >= DRAIN_AT) drain(json);
  if (json->needs_comma) put(json, ',');
  json->needs_comma = true;
  if (!key) return;
  put_string(json, key);
  put(json, ':');
}

static void open_with(hcen_json *json, const char *key, char bracket) {
  begin_value(json, key);
  put(json, bracket);
  json->needs_comma = false;
}

static void close_with(hcen_json *json, char bracket) {
  put(json, bracket);
  json->needs_comma = true;
}

void hcen_json_begin_object(hcen_json *json, const char *key) {
  open_with(json, key, '{');
}

void hcen_json_end_object(hcen_json *json) { close_with(json, '}'); }

void hcen_json_begin_array(hcen_json *json, const char *key) {
  open_with(json, key, '[');
}

void hcen_json_end_array(hcen_json *json) { close_with(json, ']'); }

void hcen_json_raw(hcen_json *json, const char *key, const char *text) {
  begin_value(json, key);
  hcen_buffer_append_text(&json->text, text);
}

void hcen_json_bool(hcen_json *json, const char *key, bool value) {
  hcen_json_raw(json, key, value ? "true" : "false");
}

void hcen_json_string(hcen_json *json, const char *key, const char *value) {
  hcen_json_raw(json, key, value ? "" : "null");
  if (value) put_string(json, value);
}

void hcen_json_uint(hcen_json *json, const char *key, uint64_t value) {
  begin_value(json, key);
  hcen_append_decimal(&json->text, value);
}

void hcen_json_change(hcen_json *json, const char *key, uint64_t before,
                      uint64_t after) {
  hcen_json_raw(json, key, after < before ? "-" : "");
  hcen_append_decimal(&json->text,
                      after < before ? before - after : after - before);
}

void hcen_json_double(hcen_json *json, const char *key, double value) {
  hcen_json_raw(json, key, isfinite(value) ? "" : "null");
  if (isfinite(value)) hcen_buffer_printf(&json->text, "%.9g", value);
}

void hcen_json_seconds(hcen_json *json, const char *key, uint64_t nanoseconds) {
  begin_value(json, key);
  hcen_append_seconds(&json->text, nanoseconds);
}

void hcen_json_end_line(hcen_json *json) {
  put(json, '\n');
  json->needs_comma = false;
}

bool hcen_json_finish(hcen_json *json) {
  bool whole = !json->text.failed;
  drain(json);
  hcen_buffer_free(&json->text);
  return whole;
}

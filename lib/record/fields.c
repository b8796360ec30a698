#include "lib/record/fields.h"

#include <string.h>

#include "lib/base/cursor.h"
#include "lib/format/dictionary.h"

const char *hcen_fields_get(const hcen_fields *fields, const char *key) {
  hcen_cursor cursor =
      hcen_cursor_over(fields->text.bytes, fields->text.length);
  while (cursor.left > 0) {
    bool matches = strcmp(hcen_cursor_string(&cursor), key) == 0;
    const char *value = hcen_cursor_string(&cursor);
    if (matches) return value;
  }
  return NULL;
}

void hcen_fields_remove(hcen_fields *fields, const char *key) {
  const char *value = hcen_fields_get(fields, key);
  if (!value) return;
  hcen_buffer *text = &fields->text;
  size_t place = (size_t)((const uint8_t *)value - text->bytes);
  size_t start = place - strlen(key) - 1, end = place + strlen(value) + 1;
  memmove(text->bytes + start, text->bytes + end, text->length - end);
  text->length -= end - start;
  fields->count--;
}

hcen_status hcen_fields_set(hcen_fields *fields, const char *key,
                            const char *value, size_t most) {
  if (fields->text.failed) return HCEN_ERROR_MEMORY;
  hcen_fields_remove(fields, key);
  if (fields->count == most) return HCEN_ERROR_LIMIT;
  bool whole_key = hcen_put_text(&fields->text, key);
  bool whole_value = hcen_put_text(&fields->text, value);
  fields->count++;
  if (fields->text.failed) return HCEN_ERROR_MEMORY;
  return whole_key && whole_value ? HCEN_OK : HCEN_ERROR_LIMIT;
}

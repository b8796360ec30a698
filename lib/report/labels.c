#include "lib/report/labels.h"

#include <string.h>

#include "lib/profile/naming.h"

enum { LABEL_HEAD_BYTES = 150, LABEL_TAIL_BYTES = 250 };

const hcen_page_key hcen_page_keys[] = {
    {"site", HCEN_BY_SITE},     {"name", HCEN_BY_NAME},
    {"kind", HCEN_BY_KIND},     {"type", HCEN_BY_TYPE},
    {"module", HCEN_BY_MODULE}, {"label", HCEN_BY_LABEL},
    {"line", HCEN_BY_LINE},     {"cost centre", HCEN_BY_HOLDER},
    {"stack", HCEN_BY_STACK},   {"id", HCEN_BY_ID},
    {NULL, HCEN_BY_SITE}};

bool hcen_page_key_applies(const hcen_page_key *key,
                           const hcen_series_info *series) {
  if (key->key == HCEN_BY_STACK) return hcen_series_has_paths(series);
  if (key->key == HCEN_BY_HOLDER)
    return hcen_series_has_paths(series) && !hcen_series_is_stacks(series);
  return true;
}

bool hcen_group_tells_of_key(const hcen_group *group) {
  return group->known &&
         (!group->identity || group->identity->role == HCEN_ROLE_ORDINARY);
}

/* Moves back to the start of a character, if one is near. */
static size_t character_start(const char *text, size_t at) {
  for (int i = 0; i < 3 && ((unsigned char)text[at] & 0xC0) == 0x80; i++) at--;
  return at;
}

void hcen_write_label(hcen_json *json, const char *key, const char *text) {
  char shortened[LABEL_HEAD_BYTES + LABEL_TAIL_BYTES + 16];
  size_t length = strlen(text);
  if (length >= sizeof shortened) {
    snprintf(shortened, sizeof shortened, "%.*s \u2026 %s",
             (int)character_start(text, LABEL_HEAD_BYTES), text,
             text + character_start(text, length - LABEL_TAIL_BYTES));
    text = shortened;
  }
  hcen_json_string(json, key, text);
}

static bool is_listed(const char *key, const char *const *keys) {
  for (; *keys; keys++) {
    if (strcmp(key, *keys) == 0) return true;
  }
  return false;
}

static void write_span(hcen_json *json, const hcen_identity *identity) {
  const char *line = hcen_identity_field(identity, "line");
  const char *column = hcen_identity_field(identity, "column");
  const char *end_line = hcen_identity_field(identity, "end_line");
  const char *end_column = hcen_identity_field(identity, "end_column");
  if (!line || !column) return;
  char span[64];
  snprintf(span, sizeof span, "%.9s:%.9s to %.9s:%.9s", line, column,
           end_line ? end_line : line, end_column ? end_column : column);
  hcen_json_string(json, "span", span);
}

void hcen_write_facts(hcen_json *json, const char *key,
                      const hcen_identity *identity,
                      const char *const *except) {
  static const char *const place[] = {
      "file", "line", "column", "end_line", "end_column", "source_hash", NULL};
  hcen_json_begin_object(json, key);
  write_span(json, identity);
  for (size_t i = 0; identity && i < identity->field_count; i++) {
    const hcen_field *field = &identity->fields[i];
    if (!is_listed(field->key, place) && !is_listed(field->key, except))
      hcen_write_label(json, field->key, field->value);
  }
  hcen_json_end_object(json);
}

bool hcen_page_shows_value(const hcen_value_column *column) {
  return strcmp(column->name, HCEN_EARLIER_SAMPLES) != 0;
}

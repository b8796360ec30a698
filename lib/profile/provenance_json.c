#include "lib/profile/provenance_json.h"

#include <stdlib.h>
#include <string.h>

#include "lib/profile/gaps.h"
#include "lib/text/units.h"

static bool is_among(const char *key, const char *const *keys) {
  while (*keys && (**keys != *key || strcmp(*keys, key) != 0)) keys++;
  return *keys != NULL;
}

static bool is_structural_key(const char *key) {
  static const char *const keys[] = {
      "series", "frame", "time",  "id",     "name", "stack", "keys", "flags",
      "frames", "share", "total", "lookup", "gaps", "scale", NULL};
  return is_among(key, keys);
}

bool hcen_is_reserved_key(const char *key) {
  static const char *const keys[] = {"kind", "type", "label", "module",
                                     "file", "line", NULL};
  return is_structural_key(key) || is_among(key, keys);
}

void hcen_json_field(hcen_json *json, const char *key, const char *value) {
  static const char *const numeric[] = {"line",       "column", "end_line",
                                        "end_column", "arity",  NULL};
  uint64_t number;
  if (!value) return;
  if (!is_among(key, numeric)) {
    hcen_json_string(json, key, value);
  } else if (hcen_parse_count(value, &number)) {
    hcen_json_uint(json, key, number);
  }
}

void hcen_json_provenance(hcen_json *json, const hcen_identity *identity,
                          const hcen_series_info *series) {
  hcen_json_string(json, "name", hcen_identity_name(identity));
  for (size_t i = 0; identity && i < identity->field_count; i++) {
    const hcen_field *field = &identity->fields[i];
    bool is_value = series && !hcen_is_reserved_key(field->key) &&
                    hcen_find_value(series, field->key) < series->value_count;
    if (is_value || is_structural_key(field->key)) continue;
    hcen_json_field(json, field->key, field->value);
  }
}

void hcen_json_values(hcen_json *json, const hcen_series_info *series,
                      const uint64_t *values) {
  for (size_t i = 0; i < series->value_count; i++) {
    const char *name = series->values[i].name;
    char renamed[32];
    if (hcen_is_reserved_key(name)) {
      snprintf(renamed, sizeof renamed, "value_%s", name);
      name = renamed;
    }
    hcen_json_uint(json, name, values[i]);
  }
}

void hcen_json_flags(hcen_json *json, unsigned flags) {
  hcen_json_begin_array(json, "flags");
  for (const hcen_frame_flag *flag = hcen_frame_flags; flag->bit; flag++) {
    if (flags & flag->bit) hcen_json_string(json, NULL, flag->word);
  }
  hcen_json_end_array(json);
}

static void write_gaps(hcen_json *json, const hcen_stack *stack) {
  hcen_json_begin_array(json, "gaps");
  for (size_t i = 0, names = 0; i < stack->depth; i++) {
    if (stack->identities[i] == &hcen_gap) {
      hcen_json_uint(json, NULL, names);
    } else {
      names++;
    }
  }
  hcen_json_end_array(json);
}

void hcen_json_stack(hcen_json *json, const hcen_path_node *path) {
  hcen_stack stack = {0};
  if (!hcen_stack_load_with_gaps(&stack, path)) json->text.failed = true;
  hcen_json_begin_array(json, "stack");
  for (size_t i = 0; i < stack.depth; i++) {
    if (stack.identities[i] == &hcen_gap) continue;
    hcen_json_string(json, NULL, hcen_identity_name(stack.identities[i]));
  }
  hcen_json_end_array(json);
  if (path && stack.depth > path->depth) write_gaps(json, &stack);
  free(stack.identities);
}

#include "lib/record/interned.h"

#include <string.h>

#include "lib/base/cursor.h"
#include "lib/base/hash.h"
#include "lib/base/memory.h"
#include "lib/record/recorder.h"

/* The words of an entry in `places`. */
enum { PLACE_IDENTITY, PLACE_OFFSET, PLACE_LENGTH };

/* The bits that tell names apart; those above are HCEN_NO_NAME's. */
#define NAME_BITS ((UINT64_C(1) << 48) - 1)

void hcen_interned_init(hcen_interned *interned, hcen_budget *budget) {
  interned->places = hcen_map_make(budget, 1, 2);
  interned->text = (hcen_buffer){.allocator = budget->allocator};
}

void hcen_interned_free(hcen_interned *interned) {
  hcen_map_free(&interned->places);
  hcen_buffer_free(&interned->text);
}

static void put_name_field(hcen_buffer *text, const char *key,
                           const char *value) {
  if (!key[0] || !value || !value[0]) return;
  hcen_put_text(text, key);
  hcen_put_text(text, value);
}

static void put_name_number(hcen_buffer *text, const char *key,
                            uint64_t number) {
  char digits[24] = {0};
  char *first = digits + sizeof digits - 1;
  for (; number; number /= 10) *--first = (char)('0' + number % 10);
  put_name_field(text, key, first);
}

static void put_name(hcen_buffer *text, const hcen_name *name) {
  put_name_field(text, "name", name->name);
  put_name_field(text, "kind", name->kind);
  put_name_field(text, "role", name->role);
  put_name_field(text, "origin", name->origin);
  put_name_field(text, "type", name->type);
  put_name_field(text, "label", name->label);
  put_name_field(text, "module", name->module);
  put_name_field(text, "file", name->file);
  put_name_number(text, "line", name->line);
  put_name_number(text, "column", name->column);
  for (const char *const *more = name->more; more && more[0]; more += 2) {
    put_name_field(text, more[0], more[1]);
  }
}

/* The name's text lies at the buffer's end, from `start`. Returns whether it
 * must stay there. */
static bool place_name(hcen_interned *interned, size_t start,
                       uint64_t *identity) {
  const uint8_t *text = interned->text.bytes;
  size_t length = interned->text.length - start;
  for (uint64_t hash = hcen_hash(text + start, length, 0);; hash++) {
    *identity = HCEN_NO_NAME | (hash % NAME_BITS + 1);
    const uint64_t *known = hcen_map_find(&interned->places, identity, 1);
    if (!known) break;
    if (known[PLACE_LENGTH] == length &&
        memcmp(text + known[PLACE_OFFSET], text + start, length) == 0) {
      return false;
    }
  }
  /* The buffer grows by doubling, and the writer keeps a copy. */
  uint64_t *place = hcen_budget_charge(interned->places.budget, 3 * length)
                        ? hcen_map_intern(&interned->places, identity)
                        : NULL;
  if (!place) {
    *identity = HCEN_NO_NAME;
    return false;
  }
  place[PLACE_OFFSET] = start;
  place[PLACE_LENGTH] = length;
  return true;
}

uint64_t hcen_intern(hcen_recorder *recorder, const hcen_name *host_name) {
  if (!hcen_is_recording(recorder)) return HCEN_NO_NAME;
  hcen_name name;
  hcen_copy_sized(&name, sizeof name, host_name);
  hcen_buffer *text = &recorder->interned.text;
  size_t start = text->length;
  put_name(text, &name);
  uint64_t identity = HCEN_NO_NAME;
  if (text->failed) {
    hcen_recorder_starve(recorder);
  } else if (text->length == start) {
    hcen_recorder_refuse(recorder, "hcen_intern: it needs `size` and a field");
  } else if (place_name(&recorder->interned, start, &identity)) {
    return identity;
  }
  hcen_buffer_truncate(text, start);
  return identity;
}

static hcen_cursor interned_text(const hcen_interned *interned,
                                 uint64_t identity) {
  const uint64_t *place = hcen_map_find(&interned->places, &identity, 1);
  if (!place) return hcen_cursor_over(NULL, 0);
  return hcen_cursor_over(interned->text.bytes + place[PLACE_OFFSET],
                          (size_t)place[PLACE_LENGTH]);
}

bool hcen_interned_describe(const hcen_interned *interned, uint64_t identity,
                            hcen_provenance *out) {
  hcen_cursor cursor = interned_text(interned, identity);
  bool known = cursor.left > 0;
  while (cursor.left > 0) {
    const char *key = hcen_cursor_string(&cursor);
    hcen_provenance_set(out, key, hcen_cursor_string(&cursor));
  }
  return known;
}

const char *hcen_interned_field(const hcen_interned *interned,
                                uint64_t identity, const char *key) {
  hcen_cursor cursor = interned_text(interned, identity);
  while (cursor.left > 0) {
    bool matches = strcmp(hcen_cursor_string(&cursor), key) == 0;
    const char *value = hcen_cursor_string(&cursor);
    if (matches) return value;
  }
  return "";
}

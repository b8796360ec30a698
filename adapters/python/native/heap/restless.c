#include "adapters/python/native/heap/restless.h"

#include <stdlib.h>

enum { RESTLESS = 1 }; /* In place of a value's address. */

static bool is_restless(variables *seen, uint64_t key, PyObject *value) {
  uint64_t before = table_get(seen->before, key);
  bool has_changed = before && before != (uintptr_t)value;
  table_put(&seen->now, key, has_changed ? RESTLESS : (uintptr_t)value);
  return has_changed;
}

static bool has_room(variables *seen) {
  if (seen->count < seen->capacity) return true;
  size_t capacity = seen->capacity ? 2 * seen->capacity : 16;
  struct put_off_variable *grown =
      realloc(seen->put_off, capacity * sizeof *grown);
  if (!grown) return false;
  seen->put_off = grown;
  seen->capacity = capacity;
  return true;
}

void reach_variable(walk *census, const holder *from, const void *scope,
                    uint64_t root, uint64_t edge, PyObject *value) {
  variables *seen = census->variables;
  if (is_restless(seen, key_of_pair((uintptr_t)scope, edge), value) &&
      has_room(seen)) {
    seen->put_off[seen->count++] = (struct put_off_variable){root, edge, value};
  } else {
    reach(census, from, edge, value);
  }
}

void walk_variables(walk *census) {
  variables *seen = census->variables;
  walk_on(census);
  if (!seen->count) return;
  for (size_t i = 0; i < seen->count; i++) {
    holder root = bare_root(census, seen->put_off[i].root);
    reach(census, &root, seen->put_off[i].edge, seen->put_off[i].value);
  }
  seen->count = 0;
  walk_on(census);
}

#include "lib/query/moved_lines.h"

#include <stdlib.h>
#include <string.h>

#include "lib/base/hash.h"
#include "lib/base/memory.h"
#include "lib/profile/naming.h"

/* An identity with a source line, and a hash of all that a move leaves. */
typedef struct place {
  uint64_t likeness;
  bool is_after;
  uint64_t line;
  const hcen_identity *identity;
} place;

typedef struct move {
  const char *file;
  uint64_t line;
  const hcen_identity *destination;
} move;

struct hcen_moved_lines {
  move *moves; /* Sorted by origin, each of which occurs once. */
  size_t count, capacity;
  hcen_identity moved;
  hcen_field fields[HCEN_MAX_FIELDS];
};

static uint64_t mix(uint64_t hash, const char *text) {
  if (!text) text = "";
  return hcen_hash(text, strlen(text), hash);
}

static uint64_t likeness(const hcen_identity *identity, const char *file) {
  static const char *const keys[] = {"module", "kind", "type", "column",
                                     "end_column"};
  const char *slash = strrchr(file, '/');
  uint64_t hash = mix(0, slash ? slash + 1 : file);
  for (size_t i = 0; i < HCEN_COUNT_OF(keys); i++) {
    hash = mix(hash, hcen_identity_field(identity, keys[i]));
  }
  return mix(hash, hcen_identity_name(identity));
}

static size_t list_places(const hcen_catalog *catalog, bool is_after,
                          place *places) {
  size_t count = 0;
  for (size_t i = 0; i < hcen_catalog_identity_count(catalog); i++) {
    const hcen_identity *identity = hcen_catalog_identity_at(catalog, i);
    const char *file = hcen_identity_field(identity, "file");
    uint64_t line = hcen_identity_line(identity);
    if (!file || !line) continue;
    places[count++] =
        (place){likeness(identity, file), is_after, line, identity};
  }
  return count;
}

static int compare_numbers(uint64_t a, uint64_t b) { return (a > b) - (a < b); }

static int compare_places(const void *left, const void *right) {
  const place *a = left;
  const place *b = right;
  if (a->likeness != b->likeness) {
    return compare_numbers(a->likeness, b->likeness);
  }
  if (a->line != b->line) return compare_numbers(a->line, b->line);
  if (a->is_after != b->is_after) return a->is_after ? 1 : -1;
  return strcmp(hcen_identity_field(a->identity, "file"),
                hcen_identity_field(b->identity, "file"));
}

static int compare_origins(const void *left, const void *right) {
  const move *a = left;
  const move *b = right;
  return a->line != b->line ? compare_numbers(a->line, b->line)
                            : strcmp(a->file, b->file);
}

static uint64_t shift(const move *each) {
  uint64_t line = hcen_identity_line(each->destination);
  return line > each->line ? line - each->line : each->line - line;
}

/* Where the evidence about a line conflicts, the shortest move comes first. */
static int compare_moves(const void *left, const void *right) {
  int order = compare_origins(left, right);
  return order ? order : compare_numbers(shift(left), shift(right));
}

/* Sorts, then keeps the first of each run that `same` finds equal. */
static size_t sort_distinct(void *items, size_t count, size_t size,
                            int (*order)(const void *, const void *),
                            int (*same)(const void *, const void *)) {
  if (count == 0) return 0;
  qsort(items, count, size, order);
  char *bytes = items;
  size_t kept = 1;
  for (size_t i = 1; i < count; i++) {
    if (same(bytes + (kept - 1) * size, bytes + i * size) == 0) continue;
    memmove(bytes + kept++ * size, bytes + i * size, size);
  }
  return kept;
}

static bool add_move(hcen_moved_lines *result, const place *from,
                     const place *to) {
  if (!HCEN_RESERVE(NULL, result->moves, result->capacity, result->count + 1)) {
    return false;
  }
  result->moves[result->count++] = (move){
      hcen_identity_field(from->identity, "file"), from->line, to->identity};
  return true;
}

/* Sorted by line, an earlier place comes just before its later one. */
static bool pair_places(hcen_moved_lines *result, const place *alike,
                        size_t count) {
  if (count == 2 && alike[0].is_after != alike[1].is_after) {
    return add_move(result, &alike[alike[0].is_after],
                    &alike[alike[1].is_after]);
  }
  for (size_t i = 1; i < count; i++) {
    const place *from = &alike[i - 1];
    const place *to = &alike[i];
    bool is_pair = !from->is_after && to->is_after && from->line == to->line;
    bool is_alone = (i < 2 || alike[i - 2].line != to->line) &&
                    (i + 1 == count || alike[i + 1].line != to->line);
    if (is_pair && is_alone && !add_move(result, from, to)) return false;
  }
  return true;
}

static bool find_moves(hcen_moved_lines *result, place *places, size_t count) {
  count = sort_distinct(places, count, sizeof *places, compare_places,
                        compare_places);
  for (size_t start = 0, end = 0; start < count; start = end) {
    while (end < count && places[end].likeness == places[start].likeness) end++;
    if (!pair_places(result, places + start, end - start)) return false;
  }
  result->count = sort_distinct(result->moves, result->count, sizeof(move),
                                compare_moves, compare_origins);
  return true;
}

hcen_moved_lines *hcen_find_moved_lines(const hcen_catalog *before,
                                        const hcen_catalog *after) {
  hcen_moved_lines *result = calloc(1, sizeof *result);
  place *places = calloc(hcen_catalog_identity_count(before) +
                             hcen_catalog_identity_count(after) + 1,
                         sizeof *places);
  bool found = result && places;
  if (found) {
    size_t count = list_places(before, false, places);
    count += list_places(after, true, places + count);
    found = find_moves(result, places, count);
  }
  free(places);
  if (found) return result;
  hcen_moved_lines_free(result);
  return NULL;
}

void hcen_moved_lines_free(hcen_moved_lines *moves) {
  if (moves) free(moves->moves);
  free(moves);
}

const hcen_identity *hcen_follow_line(hcen_moved_lines *moves,
                                      const hcen_identity *identity) {
  move origin = {hcen_identity_field(identity, "file"),
                 hcen_identity_line(identity), NULL};
  if (!origin.file || !moves->count) return identity;
  const move *found = bsearch(&origin, moves->moves, moves->count,
                              sizeof origin, compare_origins);
  if (!found || identity->field_count > HCEN_MAX_FIELDS) return identity;
  moves->moved = *identity;
  moves->moved.fields = moves->fields;
  for (size_t i = 0; i < identity->field_count; i++) {
    hcen_field *field = &moves->fields[i];
    *field = identity->fields[i];
    if (strcmp(field->key, "file") == 0 || strcmp(field->key, "line") == 0) {
      field->value = hcen_identity_field(found->destination, field->key);
    }
  }
  return &moves->moved;
}

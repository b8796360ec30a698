#include "lib/read/definitions.h"

#include "lib/base/memory.h"

enum { NUMBERS_PER_PAGE = 256 };

void hcen_definitions_free(hcen_definitions *definitions) {
  hcen_numbering *all[] = {&definitions->domains, &definitions->series,
                           &definitions->identities, &definitions->paths};
  for (size_t i = 0; i < sizeof all / sizeof all[0]; i++) {
    HCEN_RELEASE_ARRAY(definitions->arena.allocator, all[i]->pages,
                       all[i]->page_capacity);
  }
  hcen_arena_free(&definitions->arena);
}

static const void *look_up(const hcen_numbering *numbering, uint64_t number) {
  uint64_t page = number / NUMBERS_PER_PAGE;
  if (page >= numbering->page_capacity || !numbering->pages[page]) return NULL;
  return numbering->pages[page][number % NUMBERS_PER_PAGE];
}

/* `entry` is what the catalog returned. */
static hcen_decoded bind(hcen_definitions *definitions,
                         hcen_numbering *numbering, size_t number,
                         const void *entry) {
  if (!entry) return HCEN_CATALOG_FAILED;
  const void *known = look_up(numbering, number);
  if (known) return known == entry ? HCEN_DECODED : HCEN_CONTRADICTED;
  size_t page = number / NUMBERS_PER_PAGE;
  if (!HCEN_RESERVE(definitions->arena.allocator, numbering->pages,
                    numbering->page_capacity, page + 1)) {
    return HCEN_NO_MEMORY;
  }
  if (!numbering->pages[page]) {
    numbering->pages[page] = hcen_arena_allocate(
        &definitions->arena, NUMBERS_PER_PAGE * sizeof(const void *));
    if (!numbering->pages[page]) return HCEN_NO_MEMORY;
  }
  numbering->pages[page][number % NUMBERS_PER_PAGE] = entry;
  return HCEN_DECODED;
}

static size_t read_between(hcen_cursor *payload, size_t least, size_t most) {
  uint64_t number = hcen_cursor_varint(payload);
  if (number >= least && number <= most) return (size_t)number;
  hcen_cursor_fail(payload);
  return least;
}

static size_t read_new_number(hcen_cursor *payload) {
  return read_between(payload, HCEN_REF_FIRST, HCEN_MAX_IDENTITIES - 1);
}

const char *hcen_read_text(hcen_cursor *payload) {
  size_t left = payload->left;
  const char *text = hcen_cursor_string(payload);
  if (left - payload->left <= HCEN_MAX_TEXT + 1) return text;
  hcen_cursor_fail(payload);
  return "";
}

static hcen_decoded read_domain(hcen_definitions *definitions,
                                hcen_cursor *payload) {
  size_t number = read_between(payload, 0, HCEN_MAX_DECLARATIONS - 1);
  const char *name = hcen_read_text(payload);
  bool addresses = hcen_cursor_varint(payload) & 1;
  if (payload->failed) return HCEN_MALFORMED;
  return bind(definitions, &definitions->domains, number,
              hcen_catalog_domain(definitions->catalog, name, addresses));
}

static hcen_decoded read_series(hcen_definitions *definitions,
                                hcen_cursor *payload) {
  hcen_key_info keys[HCEN_MAX_KEY_COLUMNS];
  hcen_value_column values[HCEN_MAX_VALUE_COLUMNS];
  hcen_series_info shape = {.keys = keys, .values = values};
  size_t number = read_between(payload, 0, HCEN_MAX_DECLARATIONS - 1);
  shape.name = hcen_read_text(payload);
  shape.key_count = read_between(payload, 0, HCEN_MAX_KEY_COLUMNS);
  for (size_t i = 0; i < shape.key_count; i++) {
    keys[i].name = hcen_read_text(payload);
    uint64_t domain = hcen_cursor_varint(payload);
    keys[i].domain = domain ? look_up(&definitions->domains, domain - 1) : NULL;
    if (domain && !keys[i].domain) return HCEN_UNDEFINED;
  }
  shape.value_count = read_between(payload, 1, HCEN_MAX_VALUE_COLUMNS);
  for (size_t i = 0; i < shape.value_count; i++) {
    values[i].name = hcen_read_text(payload);
    values[i].unit = hcen_read_text(payload);
    values[i].kind = (hcen_value_kind)read_between(payload, 0, HCEN_CUMULATIVE);
  }
  if (payload->failed) return HCEN_MALFORMED;
  const hcen_series_info *series =
      hcen_catalog_series(definitions->catalog, &shape);
  if (!series &&
      hcen_catalog_error(definitions->catalog)->status == HCEN_ERROR_FORMAT) {
    return HCEN_CONTRADICTED;
  }
  return bind(definitions, &definitions->series, number, series);
}

static hcen_decoded read_identity(hcen_definitions *definitions,
                                  hcen_cursor *payload) {
  size_t number = read_new_number(payload);
  const hcen_domain_info *domain =
      look_up(&definitions->domains, hcen_cursor_varint(payload));
  uint64_t value = hcen_cursor_varint(payload);
  uint64_t generation = hcen_cursor_varint(payload);
  hcen_lookup lookup = (hcen_lookup)read_between(payload, 0, HCEN_NO_MAP);
  size_t field_count = read_between(payload, 0, HCEN_MAX_FIELDS);
  hcen_field fields[HCEN_MAX_FIELDS];
  for (size_t i = 0; i < field_count; i++) {
    fields[i].key = hcen_read_text(payload);
    fields[i].value = hcen_read_text(payload);
  }
  if (payload->failed) return HCEN_MALFORMED;
  if (!domain) return HCEN_UNDEFINED;

  hcen_catalog *catalog = definitions->catalog;
  bool restated = look_up(&definitions->identities, number) != NULL;
  const hcen_identity *identity =
      hcen_catalog_identity(catalog, domain, value, generation);
  hcen_decoded result =
      bind(definitions, &definitions->identities, number, identity);
  if (result != HCEN_DECODED || restated) return result;
  hcen_catalog_set_lookup(catalog, identity, lookup);
  for (size_t i = 0; i < field_count; i++) {
    if (!hcen_catalog_set_field(catalog, identity, fields[i].key,
                                fields[i].value, strlen(fields[i].value))) {
      return HCEN_CATALOG_FAILED;
    }
  }
  return HCEN_DECODED;
}

static hcen_decoded read_paths(hcen_definitions *definitions,
                               hcen_cursor *payload) {
  hcen_decoded worst = HCEN_DECODED;
  while (payload->left > 0) {
    size_t number = read_new_number(payload);
    uint64_t parent_number = hcen_cursor_varint(payload);
    const hcen_path_node *parent = look_up(&definitions->paths, parent_number);
    const hcen_identity *identity =
        look_up(&definitions->identities, hcen_cursor_varint(payload));
    if (payload->failed) return HCEN_MALFORMED;
    if (!identity || (!parent && parent_number != HCEN_REF_EMPTY)) {
      worst = HCEN_UNDEFINED;
      continue;
    }
    hcen_decoded result =
        bind(definitions, &definitions->paths, number,
             hcen_catalog_path(definitions->catalog, parent, identity));
    if (result != HCEN_DECODED) return result;
  }
  return worst;
}

static hcen_decoded read_gaps(hcen_definitions *definitions,
                              hcen_cursor *payload) {
  enum { KNOWN = HCEN_GAP_BEFORE | HCEN_GAP_AFTER | HCEN_GAP_REPEATS };
  hcen_decoded worst = HCEN_DECODED;
  while (payload->left > 0) {
    const hcen_path_node *path =
        look_up(&definitions->paths, hcen_cursor_varint(payload));
    unsigned gaps = hcen_cursor_varint(payload) & KNOWN;
    if (payload->failed) return HCEN_MALFORMED;
    if (path) {
      hcen_catalog_add_gaps(definitions->catalog, path, gaps);
    } else {
      worst = HCEN_UNDEFINED;
    }
  }
  return worst;
}

hcen_decoded hcen_definitions_read(hcen_definitions *definitions, unsigned type,
                                   hcen_cursor *payload) {
  switch (type) {
    case HCEN_RECORD_DOMAIN:
      return read_domain(definitions, payload);
    case HCEN_RECORD_SERIES:
      return read_series(definitions, payload);
    case HCEN_RECORD_IDENTITY:
      return read_identity(definitions, payload);
    case HCEN_RECORD_GAPS:
      return read_gaps(definitions, payload);
    default:
      return read_paths(definitions, payload);
  }
}

const hcen_series_info *hcen_definitions_series(
    const hcen_definitions *definitions, uint64_t number) {
  return look_up(&definitions->series, number);
}

static hcen_decoded special_key(hcen_catalog *catalog,
                                const hcen_key_info *column, uint64_t number,
                                hcen_key *key) {
  if (number == HCEN_REF_EMPTY) {
    return column->domain ? HCEN_MALFORMED : HCEN_DECODED;
  }
  const hcen_identity *identity = hcen_catalog_special(
      catalog, number == HCEN_REF_OVERFLOW ? HCEN_ROLE_OVERFLOW
                                           : HCEN_ROLE_UNATTRIBUTED);
  if (column->domain) {
    key->identity = identity;
  } else if (identity) {
    key->path = hcen_catalog_path(catalog, NULL, identity);
  }
  return key->identity || key->path ? HCEN_DECODED : HCEN_CATALOG_FAILED;
}

hcen_decoded hcen_definitions_key(hcen_definitions *definitions,
                                  const hcen_key_info *column, uint64_t number,
                                  hcen_key *key) {
  *key = (hcen_key){0};
  if (number < HCEN_REF_FIRST) {
    return special_key(definitions->catalog, column, number, key);
  }
  if (column->domain) {
    key->identity = look_up(&definitions->identities, number);
  } else {
    key->path = look_up(&definitions->paths, number);
  }
  return key->identity || key->path ? HCEN_DECODED : HCEN_UNDEFINED;
}

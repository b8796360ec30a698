/* The catalog itself, with its texts, domains, identities and paths. */
#include <inttypes.h>
#include <string.h>

#include "lib/base/error.h"
#include "lib/base/hash.h"
#include "lib/base/memory.h"
#include "lib/read/catalog_parts.h"

enum { FIRST_FIELD_CAPACITY = 2 };

hcen_catalog *hcen_catalog_new(const hcen_allocator *allocator) {
  hcen_catalog *catalog = hcen_allocate(allocator, sizeof *catalog);
  if (!catalog) return NULL;
  if (allocator) catalog->allocator = *allocator;
  catalog->arena.allocator = &catalog->allocator;
  catalog->scratch.allocator = &catalog->allocator;
  return catalog;
}

void hcen_catalog_free(hcen_catalog *catalog) {
  if (!catalog) return;
  hcen_catalog_free_series(catalog);
  hcen_interner_free(&catalog->texts, &catalog->arena);
  hcen_interner_free(&catalog->domains, &catalog->arena);
  hcen_interner_free(&catalog->identities, &catalog->arena);
  hcen_interner_free(&catalog->paths, &catalog->arena);
  hcen_buffer_free(&catalog->scratch);
  hcen_arena_free(&catalog->arena);
  hcen_allocator allocator = catalog->allocator;
  hcen_release(&allocator, catalog, sizeof *catalog);
}

const hcen_error *hcen_catalog_error(const hcen_catalog *catalog) {
  return &catalog->error;
}

static void *checked(hcen_catalog *catalog, void *allocated) {
  if (!allocated) hcen_fail_memory(&catalog->error);
  return allocated;
}

void *hcen_catalog_add(hcen_catalog *catalog, hcen_interner *interner,
                       const char *what, const void *key, size_t key_size,
                       size_t item_size) {
  bool declared = interner == &catalog->domains || interner == &catalog->series;
  size_t limit = declared ? HCEN_MAX_DECLARATIONS : HCEN_MAX_IDENTITIES;
  if (interner->count == limit) {
    hcen_fail(&catalog->error, HCEN_ERROR_LIMIT,
              "more than the limit of %zu %s", limit, what);
    return NULL;
  }
  return checked(catalog, hcen_interner_add(interner, &catalog->arena, key,
                                            key_size, item_size));
}

const char *hcen_catalog_text(hcen_catalog *catalog, const char *text,
                              size_t length) {
  if (length > HCEN_MAX_TEXT) {
    hcen_fail(&catalog->error, HCEN_ERROR_LIMIT,
              "a name is longer than the limit of %d bytes", HCEN_MAX_TEXT);
    return NULL;
  }
  const char *found = hcen_interner_find(&catalog->texts, text, length);
  if (found) return found;
  return checked(catalog, hcen_interner_add(&catalog->texts, &catalog->arena,
                                            text, length, 0));
}

const char *hcen_catalog_keep_scratch(hcen_catalog *catalog) {
  hcen_buffer *scratch = &catalog->scratch;
  char *text = scratch->failed
                   ? NULL
                   : hcen_arena_allocate(&catalog->arena, scratch->length + 1);
  if (text && scratch->length) memcpy(text, scratch->bytes, scratch->length);
  hcen_buffer_truncate(scratch, 0);
  return checked(catalog, text);
}

const hcen_domain_info *hcen_catalog_domain(hcen_catalog *catalog,
                                            const char *name, bool addresses) {
  size_t length = strlen(name);
  hcen_domain_info *domain =
      hcen_interner_find(&catalog->domains, name, length);
  if (domain) return domain;
  name = hcen_catalog_text(catalog, name, length);
  if (!name) return NULL;
  domain = hcen_catalog_add(catalog, &catalog->domains, "domains", name, length,
                            sizeof *domain);
  if (domain) {
    *domain = (hcen_domain_info){catalog->domains.count - 1, name, addresses};
  }
  return domain;
}

static bool is_first_address_domain(const hcen_catalog *catalog,
                                    const hcen_domain_info *domain) {
  for (size_t i = 0; i < domain->index; i++) {
    if (hcen_catalog_domain_at(catalog, i)->addresses) return false;
  }
  return true;
}

/* A domain's name is used only if it cannot make two ids look alike. */
static void print_domain(hcen_buffer *id, const hcen_domain_info *domain) {
  const char *name = domain->name;
  size_t plain = strspn(name, "abcdefghijklmnopqrstuvwxyz-_0123456789");
  if (name[0] >= 'a' && name[plain] == 0 && plain <= 32) {
    hcen_buffer_append_text(id, name);
  } else {
    hcen_buffer_printf(id, "Domain%zu", domain->index);
  }
}

static const char *identity_id(hcen_catalog *catalog,
                               const hcen_identity *identity) {
  hcen_buffer *id = &catalog->scratch;
  const hcen_domain_info *domain = identity->domain;
  if (!domain->addresses) {
    print_domain(id, domain);
    hcen_buffer_printf(id, ":%" PRIu64, identity->value);
  } else {
    hcen_buffer_printf(id, "0x%" PRIx64, identity->value);
    if (!is_first_address_domain(catalog, domain)) {
      hcen_buffer_append_text(id, "@");
      print_domain(id, domain);
    }
  }
  if (identity->generation) {
    hcen_buffer_printf(id, "#%" PRIu64, identity->generation);
  }
  return hcen_catalog_keep_scratch(catalog);
}

static const hcen_identity *intern_identity(hcen_catalog *catalog,
                                            hcen_identity wanted) {
  uint64_t key[] = {wanted.domain ? wanted.domain->index : UINT64_MAX,
                    wanted.domain ? wanted.value : wanted.role,
                    wanted.generation};
  hcen_identity *identity =
      hcen_interner_find(&catalog->identities, key, sizeof key);
  if (identity) return identity;
  wanted.index = catalog->identities.count;
  if (wanted.domain) wanted.id = identity_id(catalog, &wanted);
  if (!wanted.id) return NULL;
  identity = hcen_catalog_add(catalog, &catalog->identities, "identities", key,
                              sizeof key, sizeof(hcen_identity_entry));
  if (identity) *identity = wanted;
  return identity;
}

const hcen_identity *hcen_catalog_identity(hcen_catalog *catalog,
                                           const hcen_domain_info *domain,
                                           uint64_t value,
                                           uint64_t generation) {
  return intern_identity(catalog, (hcen_identity){.domain = domain,
                                                  .value = value,
                                                  .generation = generation,
                                                  .lookup = HCEN_NO_MAP});
}

const hcen_identity *hcen_catalog_special(hcen_catalog *catalog,
                                          hcen_identity_role role) {
  static const hcen_field overflow = {"name", "(overflow)"};
  static const hcen_field unattributed = {"name", "(unattributed)"};
  bool is_overflow = role == HCEN_ROLE_OVERFLOW;
  return intern_identity(
      catalog,
      (hcen_identity){.role = role,
                      .id = is_overflow ? "overflow" : "unattributed",
                      .lookup = HCEN_MISSING,
                      .fields = is_overflow ? &overflow : &unattributed,
                      .field_count = 1});
}

static hcen_field *append_field(hcen_catalog *catalog,
                                hcen_identity_entry *entry) {
  size_t count = entry->identity.field_count;
  if (count == HCEN_MAX_FIELDS) {
    hcen_fail(&catalog->error, HCEN_ERROR_LIMIT,
              "more than the limit of %d provenance fields", HCEN_MAX_FIELDS);
    return NULL;
  }
  if (count == entry->field_capacity) {
    size_t capacity = count ? count * 2 : FIRST_FIELD_CAPACITY;
    hcen_field *fields =
        hcen_arena_allocate(&catalog->arena, capacity * sizeof *fields);
    if (!checked(catalog, fields)) return NULL;
    if (count) memcpy(fields, entry->fields, count * sizeof *fields);
    entry->identity.fields = entry->fields = fields;
    entry->field_capacity = capacity;
  }
  return &entry->fields[entry->identity.field_count++];
}

bool hcen_catalog_set_field(hcen_catalog *catalog,
                            const hcen_identity *identity, const char *key,
                            const char *value, size_t length) {
  if (identity->role != HCEN_ROLE_ORDINARY) return true;
  hcen_identity_entry *entry = catalog->identities.items[identity->index];
  key = hcen_catalog_text(catalog, key, strlen(key));
  value = key ? hcen_catalog_text(catalog, value, length) : NULL;
  if (!value) return false;
  size_t i = 0;
  while (i < identity->field_count && identity->fields[i].key != key) i++;
  hcen_field *field = i < identity->field_count ? &entry->fields[i]
                                                : append_field(catalog, entry);
  if (field) *field = (hcen_field){key, value};
  return field != NULL;
}

void hcen_catalog_set_lookup(hcen_catalog *catalog,
                             const hcen_identity *identity,
                             hcen_lookup lookup) {
  hcen_identity_entry *entry = catalog->identities.items[identity->index];
  entry->identity.lookup = lookup;
}

const char *hcen_identity_field(const hcen_identity *identity,
                                const char *key) {
  for (size_t i = 0; identity && key && i < identity->field_count; i++) {
    const hcen_field *field = &identity->fields[i];
    if (strcmp(field->key, key) == 0) return field->value;
  }
  return NULL;
}

static bool is_edge(const hcen_identity *identity) {
  const char *kind = hcen_identity_field(identity, "kind");
  const char *role = hcen_identity_field(identity, "role");
  return (kind && strcmp(kind, "path") == 0) ||
         (role && (strcmp(role, "field") == 0 || strcmp(role, "key") == 0 ||
                   strcmp(role, "variable") == 0));
}

bool hcen_path_has_gap(const hcen_path_node *outer,
                       const hcen_path_node *inner) {
  if (inner && (inner->gaps & HCEN_GAP_BEFORE)) return true;
  if (!outer) return false;
  return (outer->gaps & HCEN_GAP_AFTER) ||
         ((outer->gaps & HCEN_GAP_REPEATS) && is_edge(outer->identity));
}

const hcen_path_node *hcen_catalog_path(hcen_catalog *catalog,
                                        const hcen_path_node *parent,
                                        const hcen_identity *identity) {
  const void *key[] = {parent, identity};
  hcen_path_node *node = hcen_interner_find(&catalog->paths, key, sizeof key);
  if (node) return node;
  size_t depth = parent ? parent->depth + 1 : 1;
  if (depth > HCEN_MAX_PATH_DEPTH) {
    hcen_fail(&catalog->error, HCEN_ERROR_LIMIT,
              "a stack is deeper than the limit of %d", HCEN_MAX_PATH_DEPTH);
    return NULL;
  }
  hcen_path_entry *entry = hcen_catalog_add(catalog, &catalog->paths, "paths",
                                            key, sizeof key, sizeof *entry);
  if (!entry) return NULL;
  entry->node =
      (hcen_path_node){catalog->paths.count - 1, parent, identity, depth, 0};
  entry->hash =
      hcen_hash(identity->id, strlen(identity->id), hcen_path_hash(parent));
  return &entry->node;
}

void hcen_catalog_add_gaps(hcen_catalog *catalog, const hcen_path_node *path,
                           unsigned gaps) {
  hcen_path_entry *entry = catalog->paths.items[path->index];
  entry->node.gaps |= gaps;
}

size_t hcen_catalog_domain_count(const hcen_catalog *catalog) {
  return catalog->domains.count;
}

size_t hcen_catalog_identity_count(const hcen_catalog *catalog) {
  return catalog->identities.count;
}

size_t hcen_catalog_path_count(const hcen_catalog *catalog) {
  return catalog->paths.count;
}

const hcen_domain_info *hcen_catalog_domain_at(const hcen_catalog *catalog,
                                               size_t index) {
  return catalog->domains.items[index];
}

const hcen_identity *hcen_catalog_identity_at(const hcen_catalog *catalog,
                                              size_t index) {
  return catalog->identities.items[index];
}

const hcen_path_node *hcen_catalog_path_at(const hcen_catalog *catalog,
                                           size_t index) {
  return catalog->paths.items[index];
}

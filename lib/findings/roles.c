#include "lib/findings/roles.h"

#include <stdlib.h>
#include <string.h>

#include "lib/base/hash.h"
#include "lib/findings/advice.h"
#include "lib/ghc/meaning/meaning.h"
#include "lib/profile/gaps.h"

static bool is(const char *text, const char *word) {
  return text && strcmp(text, word) == 0;
}

static hcen_role role_named(const char *word) {
  static const char *const words[HCEN_ROLE_COUNT] = {
      [HCEN_AS_DATA] = "",
      [HCEN_AS_SPINE] = "spine",
      [HCEN_AS_CELL] = "cell",
      [HCEN_AS_SUSPENSION] = "suspension",
      [HCEN_AS_FRAME] = "frame",
      [HCEN_AS_THREAD] = "thread",
      [HCEN_AS_ROOT] = "root",
      [HCEN_AS_FIELD] = "field",
      [HCEN_AS_VARIABLE] = "variable",
      [HCEN_AS_KEY] = "key",
      [HCEN_AS_LEAF] = "leaf",
      [HCEN_AS_OVERHEAD] = "overhead"};
  hcen_role role = HCEN_ROLE_COUNT - 1;
  while (role != HCEN_AS_DATA && !is(word, words[role])) role--;
  return role;
}

static hcen_role find_role(const hcen_identity *identity, bool is_ghcs) {
  if (identity->role != HCEN_ROLE_ORDINARY) return HCEN_AS_OVERHEAD;
  const char *role = hcen_identity_field(identity, "role");
  const char *kind = hcen_identity_field(identity, "kind");
  const char *name = hcen_identity_name(identity);
  if (hcen_is_path_piece(identity)) {
    bool is_element = is(role, "key") || is(name, "[*]") || is(name, "...") ||
                      is(name, "<key>");
    return is_element ? HCEN_AS_KEY : HCEN_AS_FIELD;
  }
  if (role) return role_named(role);
  if (is(kind, "global")) return HCEN_AS_VARIABLE;
  return is_ghcs ? role_named(hcen_ghc_role(kind ? kind : name)) : HCEN_AS_DATA;
}

static uint64_t mix(uint64_t key, const char *text) {
  return text ? hcen_hash(text, strlen(text), key) : key;
}

/* A cell of which nothing was told has only the name of its type. */
static bool is_a_name(const hcen_identity *identity, hcen_role role) {
  if (role != HCEN_AS_CELL) {
    return role == HCEN_AS_FIELD || role == HCEN_AS_VARIABLE;
  }
  return hcen_identity_field(identity, "role") &&
         (hcen_is_located(identity) ||
          is(hcen_identity_field(identity, "origin"), "user"));
}

static bool explain(hcen_meaning *meaning, const hcen_identity *identity,
                    bool is_ghcs) {
  const char *name = hcen_identity_name(identity);
  meaning->role = find_role(identity, is_ghcs);
  meaning->owns_native = is(hcen_identity_field(identity, "owns"), "native") ||
                         (is_ghcs && hcen_ghc_owns_native_memory(name));
  hcen_buffer plain = {0};
  if (is_ghcs) {
    hcen_ghc_append_plain_name(&plain, name,
                               meaning->role == HCEN_AS_SUSPENSION);
    name = hcen_buffer_text(&plain);
  }
  meaning->name = plain.failed ? NULL : strdup(name);
  hcen_buffer_free(&plain);
  uint64_t key = meaning->name_key = mix(0, meaning->name);
  if (!hcen_is_path_piece(identity)) {
    key = mix(key, hcen_identity_field(identity, "file"));
    key = mix(key, hcen_identity_field(identity, "line"));
  }
  if (meaning->role == HCEN_AS_CELL) {
    key = mix(key, hcen_identity_field(identity, "column"));
  }
  meaning->site_key = key;
  meaning->is_name = is_a_name(identity, meaning->role);
  return meaning->name != NULL;
}

bool hcen_meanings_load(hcen_meanings *meanings, const hcen_profile *profile) {
  const hcen_catalog *catalog = hcen_profile_catalog(profile);
  size_t count = hcen_catalog_identity_count(catalog);
  bool is_ghcs = hcen_may_be_from_ghc(profile);
  meanings->all = calloc(count + 1, sizeof *meanings->all);
  if (!meanings->all) return false;
  meanings->count = count;
  for (size_t i = 0; i < count; i++) {
    const hcen_identity *identity = hcen_catalog_identity_at(catalog, i);
    if (!explain(&meanings->all[i], identity, is_ghcs)) return false;
    meanings->has_lines |= hcen_is_located(identity);
  }
  return true;
}

void hcen_meanings_free(hcen_meanings *meanings) {
  for (size_t i = 0; i < meanings->count; i++) free(meanings->all[i].name);
  free(meanings->all);
}

const hcen_meaning *hcen_meaning_of(const hcen_meanings *meanings,
                                    const hcen_identity *identity) {
  static char name[] = "the live heap";
  static const hcen_meaning none = {.name = name};
  bool is_known =
      identity && identity != &hcen_gap && identity->index < meanings->count;
  return is_known ? &meanings->all[identity->index] : &none;
}

bool hcen_is_located(const hcen_identity *identity) {
  return hcen_identity_field(identity, "file") && hcen_identity_line(identity);
}

bool hcen_may_be_users(const hcen_identity *identity) {
  const char *origin = hcen_identity_field(identity, "origin");
  return !origin || is(origin, "user");
}

#include "adapters/lua/sites.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "adapters/lua/hash_table.h"

enum {
  /* A program that loads code without end has no end of descriptions. */
  MOST_SITES = 1 << 18,
  TEXTS_IN_SITE = 4,
  LONGEST_SITE_TEXT = 1023,
  LONGEST_SITE_KEY = sizeof(int) + TEXTS_IN_SITE * (LONGEST_SITE_TEXT + 1)
};

typedef struct hcen_lua_site_entry {
  UT_hash_handle hh;
  uint64_t identity;
  hcen_lua_site site; /* Its text is in `key`, or else in `new_name`. */
  char *new_name;
  char key[];
} site_entry;

void hcen_lua_sites_free(hcen_lua_sites *sites) {
  HASH_CLEAR(hh, sites->by_description);
  for (size_t i = 0; i < sites->count; i++) {
    free(sites->by_identity[i]->new_name);
    free(sites->by_identity[i]);
  }
  free(sites->by_identity);
  *sites = (hcen_lua_sites){0};
}

static char *pack_text(char *at, const char *text) {
  size_t length = text ? strnlen(text, LONGEST_SITE_TEXT) : 0;
  if (length) memcpy(at, text, length);
  at[length] = '\0';
  return at + length + 1;
}

static size_t pack_site(char *key, const hcen_lua_site *site) {
  char *at = pack_text(key, site->kind);
  at = pack_text(at, site->name);
  at = pack_text(at, site->type);
  at = pack_text(at, site->file);
  memcpy(at, &site->line, sizeof site->line);
  return (size_t)(at - key) + sizeof site->line;
}

static const char *next_text(const char *text) {
  return text + strlen(text) + 1;
}

static hcen_lua_site unpack_site(const char *key) {
  hcen_lua_site site = {.kind = key};
  site.name = next_text(site.kind);
  site.type = next_text(site.name);
  site.file = next_text(site.type);
  memcpy(&site.line, next_text(site.file), sizeof site.line);
  return site;
}

static bool make_room(hcen_lua_sites *sites) {
  if (sites->count < sites->capacity) return true;
  size_t capacity = sites->capacity ? 2 * sites->capacity : 256;
  if (capacity > MOST_SITES) return false;
  site_entry **grown = realloc(sites->by_identity, capacity * sizeof *grown);
  if (!grown) return false;
  sites->by_identity = grown;
  sites->capacity = capacity;
  return true;
}

static uint64_t add_site(hcen_lua_sites *sites, const char *key,
                         size_t length) {
  site_entry *entry = make_room(sites) ? malloc(sizeof *entry + length) : NULL;
  if (!entry) return HCEN_LUA_OTHER_SITE;
  memcpy(entry->key, key, length);
  entry->identity = sites->count + 1;
  entry->site = unpack_site(entry->key);
  entry->new_name = NULL;
  HASH_ADD(hh, sites->by_description, key, length, entry);
  if (!entry->hh.tbl) {
    free(entry);
    return HCEN_LUA_OTHER_SITE;
  }
  sites->by_identity[sites->count++] = entry;
  return entry->identity;
}

static const site_entry *find_site(const hcen_lua_sites *sites, const char *key,
                                   size_t length) {
  site_entry *entry;
  HASH_FIND(hh, sites->by_description, key, length, entry);
  return entry;
}

uint64_t hcen_lua_identify(hcen_lua_sites *sites, const hcen_lua_site *site) {
  char key[LONGEST_SITE_KEY];
  size_t length = pack_site(key, site);
  const site_entry *entry = find_site(sites, key, length);
  return entry ? entry->identity : add_site(sites, key, length);
}

bool hcen_lua_is_known(const hcen_lua_sites *sites, const hcen_lua_site *site) {
  char key[LONGEST_SITE_KEY];
  return find_site(sites, key, pack_site(key, site)) != NULL;
}

const hcen_lua_site *hcen_lua_site_of(const hcen_lua_sites *sites,
                                      uint64_t identity) {
  static const hcen_lua_site other = {"", "[other]", "", "", 0};
  if (identity == HCEN_LUA_OTHER_SITE) return &other;
  return &sites->by_identity[identity - 1]->site;
}

void hcen_lua_rename(hcen_lua_sites *sites, uint64_t identity,
                     const char *name) {
  if (identity == HCEN_LUA_OTHER_SITE) return;
  char *copy = strndup(name, LONGEST_SITE_TEXT);
  if (!copy) return;
  site_entry *entry = sites->by_identity[identity - 1];
  free(entry->new_name);
  entry->site.name = entry->new_name = copy;
}

hcen_lookup hcen_lua_describe(void *context, uint64_t identity,
                              hcen_provenance *out) {
  const hcen_lua_site *site = hcen_lua_site_of(context, identity);
  hcen_provenance_set(out, "name", site->name);
  hcen_provenance_set(out, "kind", site->kind);
  hcen_provenance_set(out, "type", site->type);
  hcen_provenance_set(out, "file", site->file);
  if (site->line > 0)
    hcen_provenance_set_number(out, "line", (uint64_t)site->line);
  return HCEN_FOUND;
}

const char *hcen_lua_file_of(const lua_Debug *function) {
  /* `short_src` cuts a long path; `source` may be the whole text of a chunk. */
  return function->source[0] == '@' ? function->source + 1
                                    : function->short_src;
}

void hcen_lua_spell_function(const lua_Debug *function,
                             char name[HCEN_LUA_FUNCTION_NAME_SIZE]) {
  if (function->linedefined == 0)
    (void)snprintf(name, HCEN_LUA_FUNCTION_NAME_SIZE, "main chunk <%s>",
                   function->short_src);
  else
    (void)snprintf(name, HCEN_LUA_FUNCTION_NAME_SIZE, "function <%s:%d>",
                   function->short_src, function->linedefined);
}

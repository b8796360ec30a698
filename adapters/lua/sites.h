/* Identities for Lua. Nothing in a Lua heap has an address that lasts, so an
 * identity is the number of a description: equal descriptions, equal numbers.
 */
#ifndef HCEN_LUA_SITES_H
#define HCEN_LUA_SITES_H

#include <lua.h>

#include "heapcensus/record.h"

/* Any text may be NULL. Long text is cut. */
typedef struct hcen_lua_site {
  const char *kind;
  const char *name;
  const char *type;
  const char *file;
  int line;
} hcen_lua_site;

/* A zeroed one is empty. */
typedef struct hcen_lua_sites {
  struct hcen_lua_site_entry *by_description;
  struct hcen_lua_site_entry **by_identity;
  size_t count;
  size_t capacity;
} hcen_lua_sites;

/* Stands for all descriptions past the limit on their number, or on memory. */
enum { HCEN_LUA_OTHER_SITE = 0 };

void hcen_lua_sites_free(hcen_lua_sites *sites);

/* Identities are dense, and each new one is the largest so far. */
uint64_t hcen_lua_identify(hcen_lua_sites *sites, const hcen_lua_site *site);

/* Whether hcen_lua_identify has given `site` an identity. */
bool hcen_lua_is_known(const hcen_lua_sites *sites, const hcen_lua_site *site);

/* Lasts as long as `sites`. Absent text is empty. */
const hcen_lua_site *hcen_lua_site_of(const hcen_lua_sites *sites,
                                      uint64_t identity);

/* Gives an identity another name, and leaves what it matches as it was. */
void hcen_lua_rename(hcen_lua_sites *sites, uint64_t identity,
                     const char *name);

/* A hcen_describe_fn, whose context is the hcen_lua_sites. */
hcen_lookup hcen_lua_describe(void *context, uint64_t identity,
                              hcen_provenance *out);

/* The file of a function, from what lua_getinfo's "S" filled in. */
const char *hcen_lua_file_of(const lua_Debug *function);

enum { HCEN_LUA_FUNCTION_NAME_SIZE = LUA_IDSIZE + 32 };

/* Names a Lua function by its place, as a traceback does. */
void hcen_lua_spell_function(const lua_Debug *function,
                             char name[HCEN_LUA_FUNCTION_NAME_SIZE]);

#endif

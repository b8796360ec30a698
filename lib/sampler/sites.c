#include "lib/sampler/sites.h"

#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#define HIDDEN_SITE UINT32_MAX

enum { SITE_STRINGS = 9 };

typedef struct site_entry {
  uint64_t address;
  uint64_t line;
  uint64_t column;
  uint64_t interned; /* Zero until it is needed. */
  size_t text;       /* Where its strings start, one after another. */
  uint32_t number;   /* Its own, that of an earlier twin, or HIDDEN_SITE. */
  bool dead;
  bool is_label;
} site_entry;

static const char **site_string(hcen_call_site *site, size_t which) {
  const char **strings[SITE_STRINGS] = {
      &site->name,          &site->environment, &site->expression,
      &site->subexpression, &site->module,      &site->file,
      &site->role,          &site->origin,      &site->source_hash};
  return strings[which];
}

static size_t site_count(const hcen_sites *sites) {
  return sites->entries.used / sizeof(site_entry);
}

static uint32_t last_site(const hcen_sites *sites) {
  return (uint32_t)site_count(sites) - 1 + HCEN_FIRST_SITE;
}

static site_entry *site_numbered(const hcen_sites *sites, uint32_t number) {
  return (site_entry *)sites->entries.start + (number - HCEN_FIRST_SITE);
}

static bool copy_site_strings(hcen_sites *sites, hcen_call_site *site) {
  for (size_t i = 0; i < SITE_STRINGS; i++) {
    const char *string = *site_string(site, i);
    size_t length = string ? strnlen(string, HCEN_MAX_TEXT) : 0;
    char *copy = hcen_region_extend(&sites->text, sites->allocator, length + 1);
    if (!copy) return false;
    if (length) memcpy(copy, string, length);
    copy[length] = '\0';
  }
  return true;
}

/* Addresses with one description share a number, or a reader would be shown
 * several stacks that look the same. The entry's strings must be the last. */
static uint32_t number_site(hcen_sites *sites, const site_entry *entry) {
  const char *text = sites->text.start;
  size_t length = sites->text.used - entry->text;
  uint64_t hash = XXH3_64bits_withSeed(text + entry->text, length,
                                       entry->line << 32 ^ entry->column);
  uint32_t number = hcen_lookup_get(&sites->by_description, hash);
  if (number) {
    const site_entry *twin = site_numbered(sites, number);
    if (twin->line == entry->line && twin->column == entry->column &&
        memcmp(text + twin->text, text + entry->text, length) == 0) {
      sites->text.used = entry->text;
      return number;
    }
  }
  number = last_site(sites);
  hcen_lookup_put(&sites->by_description, hash, number);
  return number;
}

static bool reserve_site(hcen_sites *sites) {
  return site_count(sites) < HCEN_MAX_IDENTITIES &&
         hcen_lookup_reserve(&sites->by_address, sites->allocator) &&
         hcen_lookup_reserve(&sites->by_description, sites->allocator);
}

static site_entry *add_entry(hcen_sites *sites, hcen_call_site *site) {
  size_t text = sites->text.used;
  site_entry *entry = NULL;
  if (site->hidden || copy_site_strings(sites, site))
    entry =
        hcen_region_extend(&sites->entries, sites->allocator, sizeof *entry);
  if (!entry) {
    sites->text.used = text;
    return NULL;
  }
  *entry = (site_entry){.line = site->line,
                        .column = site->column,
                        .text = text,
                        .number = last_site(sites)};
  return entry;
}

static uint32_t add_site(hcen_sites *sites, uint64_t address) {
  const hcen_sampler_config *config = sites->config;
  if (!reserve_site(sites)) return HCEN_SITE_OVERFLOW;
  hcen_call_site site = {0};
  if (config->describe) config->describe(config->context, address, &site);
  site_entry *entry = add_entry(sites, &site);
  if (!entry) return HCEN_SITE_OVERFLOW;
  entry->address = address;
  if (site.hidden) {
    entry->number = HIDDEN_SITE;
  } else if (!config->domain) {
    entry->number = number_site(sites, entry);
  }
  hcen_lookup_put(&sites->by_address, address, entry->number);
  return entry->number;
}

uint32_t hcen_sites_add_label(hcen_sites *sites, const char *label) {
  hcen_call_site site = {.name = label, .role = "thread"};
  site_entry *entry = reserve_site(sites) ? add_entry(sites, &site) : NULL;
  if (!entry) return HCEN_SITE_OVERFLOW;
  entry->dead = entry->is_label = true;
  uint32_t number = number_site(sites, entry);
  if (number != entry->number) sites->entries.used -= sizeof *entry;
  return number;
}

/* The loop that a deep stack spends its time in. It stops at an address that
 * is new or hidden, and returns how many it translated. */
static size_t translate_known(hcen_lookup_table table,
                              const uint64_t *addresses, size_t count,
                              uint32_t *numbers) {
  if (table.count == 0) return 0;
  size_t i = 0;
  for (; i < count; i++) {
    uint32_t number = hcen_lookup_probe(&table, addresses[i])->value;
    if (number == 0 || number == HIDDEN_SITE) break;
    numbers[i] = number;
  }
  return i;
}

size_t hcen_sites_translate(hcen_sites *sites, const uint64_t *addresses,
                            size_t count, uint32_t *numbers) {
  size_t written = 0;
  for (size_t i = 0; i < count; i++) {
    size_t known = translate_known(sites->by_address, addresses + i, count - i,
                                   numbers + written);
    written += known;
    i += known;
    if (i == count) break;
    uint32_t number = hcen_lookup_get(&sites->by_address, addresses[i]);
    if (!number) number = add_site(sites, addresses[i]);
    if (number != HIDDEN_SITE) numbers[written++] = number;
  }
  return written;
}

hcen_call_site hcen_sites_get(const hcen_sites *sites, uint32_t number) {
  static const char *const own_names[HCEN_FIRST_SITE] = {
      [HCEN_SITE_OVERFLOW] = "[overflow]",
      [HCEN_SITE_TRUNCATED] = "[truncated]",
      [HCEN_SITE_NO_FRAMES] = "[no frames]"};
  hcen_call_site site = {0};
  if (number < HCEN_FIRST_SITE) {
    for (size_t i = 0; i < SITE_STRINGS; i++) *site_string(&site, i) = "";
    site.name = own_names[number];
    return site;
  }
  const site_entry *entry = site_numbered(sites, number);
  const char *text = (char *)sites->text.start + entry->text;
  for (size_t i = 0; i < SITE_STRINGS; i++, text += strlen(text) + 1)
    *site_string(&site, i) = text;
  site.line = entry->line;
  site.column = entry->column;
  if (!*site.name) site.name = "[unknown]";
  return site;
}

static uint64_t intern_site(hcen_sites *sites, uint32_t number) {
  site_entry *entry =
      number < HCEN_FIRST_SITE ? NULL : site_numbered(sites, number);
  if (entry && entry->interned) return entry->interned;
  hcen_call_site site = hcen_sites_get(sites, number);
  hcen_name name = {
      .size = sizeof name,
      .name = site.name,
      .role = site.role,
      .origin = site.origin,
      .module = site.module,
      .file = site.file,
      .line = site.line,
      .more = (const char *[]){"source_hash", site.source_hash, NULL}};
  uint64_t interned = hcen_intern(sites->config->recorder, &name);
  if (entry) entry->interned = interned;
  return interned;
}

uint64_t hcen_sites_identity(hcen_sites *sites, uint32_t number) {
  if (!sites->config->domain) return number;
  return number < HCEN_FIRST_SITE || site_numbered(sites, number)->is_label
             ? intern_site(sites, number)
             : site_numbered(sites, number)->address;
}

uint64_t hcen_sites_blame(hcen_sites *sites, const uint32_t *numbers,
                          size_t depth) {
  uint32_t located = 0;
  for (size_t i = 0; i < depth; i++) {
    if (i > 0 && numbers[i] == numbers[i - 1]) continue;
    hcen_call_site site = hcen_sites_get(sites, numbers[i]);
    if (strcmp(site.origin, "user") == 0) return intern_site(sites, numbers[i]);
    if (!located && site.file[0]) located = numbers[i];
  }
  return intern_site(sites, located ? located : numbers[0]);
}

void hcen_sites_relocate(hcen_sites *sites,
                         bool (*update)(void *context, uint64_t *address),
                         void *context) {
  site_entry *entries = sites->entries.start;
  hcen_lookup_clear(&sites->by_address);
  for (size_t i = 0; i < site_count(sites); i++) {
    if (entries[i].dead) continue;
    entries[i].dead = !update(context, &entries[i].address);
    if (!entries[i].dead)
      hcen_lookup_put(&sites->by_address, entries[i].address,
                      entries[i].number);
  }
}

void hcen_sites_free(hcen_sites *sites) {
  const hcen_allocator *allocator = sites->allocator;
  hcen_region_free(&sites->by_address.slots, allocator);
  hcen_region_free(&sites->by_description.slots, allocator);
  hcen_region_free(&sites->entries, allocator);
  hcen_region_free(&sites->text, allocator);
}

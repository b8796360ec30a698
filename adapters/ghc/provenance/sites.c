#include "adapters/ghc/provenance/sites.h"

#include <stdio.h>
#include <string.h>

#include "heapcensus/ghc_names.h"

enum { BUCKETS = 251 };

/* The loader adds and removes one module at a time. Readers take no lock: a
 * module is whole before a list leads to it. */
static struct {
  hcen_ghc_module *by_name[BUCKETS], *by_file[BUCKETS];
  hcen_ghc_probe *probe;
  const long *bar;
  bool has_any;
} modules;

static size_t bucket_of(const char *text, size_t length) {
  size_t sum = 0;
  for (size_t i = 0; i < length; i++) sum = sum * 31 + (unsigned char)text[i];
  return sum % BUCKETS;
}

static hcen_ghc_module **list_by_name(const char *name) {
  return &modules.by_name[bucket_of(name, strlen(name))];
}

static hcen_ghc_module **list_by_file(const char *file) {
  return &modules.by_file[bucket_of(file, strlen(file))];
}

void hcen_ghc_add_module_1(hcen_ghc_module *module) {
  module->bar = modules.bar;
  module->probe = modules.probe;
  module->next_by_name = *list_by_name(module->name);
  module->next_by_file = *list_by_file(module->file);
  __atomic_store_n(list_by_name(module->name), module, __ATOMIC_RELEASE);
  __atomic_store_n(list_by_file(module->file), module, __ATOMIC_RELEASE);
  modules.has_any = true;
}

void hcen_ghc_remove_module_1(hcen_ghc_module *module) {
  hcen_ghc_module **at = list_by_name(module->name);
  while (*at && *at != module) at = &(*at)->next_by_name;
  if (*at) *at = module->next_by_name;
  at = list_by_file(module->file);
  while (*at && *at != module) at = &(*at)->next_by_file;
  if (*at) *at = module->next_by_file;
}

bool hcen_ghc_has_modules(void) { return modules.has_any; }

void hcen_ghc_arm_probes(hcen_ghc_probe *probe, const long *bar) {
  modules.probe = probe;
  modules.bar = bar;
  for (size_t i = 0; i < BUCKETS; i++) {
    for (hcen_ghc_module *at = modules.by_name[i]; at; at = at->next_by_name) {
      at->bar = bar;
      at->probe = probe;
    }
  }
}

static bool equals(const char *a, const char *b) { return strcmp(a, b) == 0; }

const hcen_ghc_module *hcen_ghc_module_of_file(const char *file,
                                               const char *name,
                                               const char *unit) {
  const hcen_ghc_module *best = NULL;
  int best_score = -1;
  for (const hcen_ghc_module *at = *list_by_file(file); at;
       at = at->next_by_file) {
    if (!equals(at->file, file)) continue;
    int score = 2 * equals(at->name, name) + equals(at->unit, unit);
    if (score >= best_score) best = score > best_score ? at : NULL;
    if (score > best_score) best_score = score;
  }
  return best;
}

static bool is_text(const char *whole, const char *start, size_t length) {
  return strncmp(whole, start, length) == 0 && !whole[length];
}

const hcen_ghc_module *hcen_ghc_module_of_constructor(const char *description) {
  hcen_ghc_constructor parts;
  if (!hcen_ghc_parse_constructor(description, &parts)) return NULL;
  const hcen_ghc_module *at =
      modules.by_name[bucket_of(parts.module, parts.module_length)];
  while (at && !(is_text(at->name, parts.module, parts.module_length) &&
                 is_text(at->unit, description, parts.unit_length))) {
    at = at->next_by_name;
  }
  return at;
}

static hcen_ghc_site *find_site(const hcen_ghc_module *module,
                                hcen_ghc_site_kind kind, const char *name) {
  for (size_t i = 0; module && i < module->site_count; i++) {
    hcen_ghc_site *site = &module->sites[i];
    if (site->kind == kind && equals(site->name, name)) return site;
  }
  return NULL;
}

hcen_ghc_site *hcen_ghc_fields_of(const StgInfoTable *table) {
  const char *description = hcen_ghc_constructor_name(table);
  const hcen_ghc_module *module =
      description ? hcen_ghc_module_of_constructor(description) : NULL;
  if (!module) return NULL;
  const char *name =
      description + strlen(module->unit) + strlen(module->name) + 2;
  hcen_ghc_site *constructor = find_site(module, HCEN_GHC_CONSTRUCTOR, name);
  if (!constructor) return NULL;
  /* The table ends in a site that is no field. */
  size_t count = 0;
  while (constructor[count + 1].kind == HCEN_GHC_FIELD) count++;
  return count == table->layout.payload.ptrs ? constructor + 1 : NULL;
}

/* Of several that have the name, the one in `unit`, or else any. */
static const hcen_ghc_module *module_named(const char *name, const char *unit) {
  const hcen_ghc_module *found = NULL;
  for (const hcen_ghc_module *at = *list_by_name(name); at;
       at = at->next_by_name) {
    if (equals(at->name, name) && (!found || equals(at->unit, unit)))
      found = at;
  }
  return found;
}

bool hcen_ghc_has_module(const char *name) { return module_named(name, ""); }

hcen_ghc_site *hcen_ghc_declaration_of(const hcen_ghc_site *site) {
  return find_site(
      module_named(site->name_module, site->module->unit),
      site->kind == HCEN_GHC_FORKS ? HCEN_GHC_DEFINITION : HCEN_GHC_FIELD,
      site->name);
}

hcen_ghc_site *hcen_ghc_definition_of(const char *module, const char *name) {
  return find_site(module_named(module, "main"), HCEN_GHC_DEFINITION, name);
}

static bool encloses(const hcen_ghc_site *site, unsigned line,
                     unsigned column) {
  return (line > site->line ||
          (line == site->line && column >= site->column)) &&
         (line < site->end_line ||
          (line == site->end_line && column < site->end_column));
}

hcen_ghc_site *hcen_ghc_site_around(const hcen_ghc_module *module,
                                    hcen_ghc_site_kind kind, unsigned line,
                                    unsigned column) {
  hcen_ghc_site *best = NULL;
  for (size_t i = 0; module && i < module->site_count; i++) {
    hcen_ghc_site *site = &module->sites[i];
    if (site->kind == kind && encloses(site, line, column) &&
        (!best || encloses(best, site->line, site->column))) {
      best = site;
    }
  }
  return best;
}

/* A function marked INLINE has each of its sites twice. */
typedef struct sole_line {
  const hcen_ghc_site *site;
  bool has_rival;
} sole_line;

static void offer_updaters(sole_line *sole, const hcen_ghc_module *module,
                           const hcen_ghc_site *field,
                           const hcen_ghc_site *within) {
  for (size_t i = 0; i < module->site_count; i++) {
    const hcen_ghc_site *site = &module->sites[i];
    if (site->kind != HCEN_GHC_UPDATES || !equals(site->name, field->name) ||
        !equals(site->name_module, field->name_module) ||
        (within && !encloses(within, site->line, site->column))) {
      continue;
    }
    sole->has_rival |= sole->site && (sole->site->module != module ||
                                      sole->site->line != site->line);
    sole->site = site;
  }
}

const hcen_ghc_site *hcen_ghc_updater_of(const hcen_ghc_site *field,
                                         const hcen_ghc_site *writer) {
  sole_line sole = {0};
  offer_updaters(&sole, writer->module, field, writer);
  bool looks_further = !sole.site;
  for (size_t i = 0; looks_further && i < BUCKETS; i++) {
    for (hcen_ghc_module *at = modules.by_name[i]; at; at = at->next_by_name) {
      offer_updaters(&sole, at, field, NULL);
    }
  }
  return sole.has_rival ? NULL : sole.site;
}

uint64_t hcen_ghc_intern_in(hcen_recorder *recorder,
                            const hcen_ghc_module *module, hcen_name name) {
  const char *more[] = {"directory", module->directory, "source_hash",
                        module->source_hash, NULL};
  name.size = sizeof name;
  name.origin = "user";
  name.module = module->name;
  if (name.line) {
    name.file = module->file;
    name.more = more;
  }
  return hcen_intern(recorder, &name);
}

static uint64_t intern_field(hcen_recorder *recorder,
                             const hcen_ghc_site *site) {
  hcen_name name = {.size = sizeof name, .name = site->name, .role = "field"};
  const hcen_ghc_site *field =
      site->kind == HCEN_GHC_FIELD ? site : hcen_ghc_declaration_of(site);
  if (!field) return hcen_intern(recorder, &name);
  name.type = field->type;
  name.line = field->line;
  return hcen_ghc_intern_in(recorder, field->module, name);
}

static uint64_t intern_variable(hcen_recorder *recorder,
                                const hcen_ghc_site *site) {
  char text[HCEN_GHC_NAME_SIZE];
  snprintf(text, sizeof text, "%s in %s", *site->name ? site->name : site->type,
           site->function);
  hcen_name name = {.name = text,
                    .role = "variable",
                    .line = site->name_line ? site->name_line : site->line};
  return hcen_ghc_intern_in(recorder, site->module, name);
}

uint64_t hcen_ghc_holder_identity(hcen_recorder *recorder,
                                  hcen_ghc_site *site) {
  /* A class's dictionary is a field with no name. */
  if (site->identity || (site->kind == HCEN_GHC_FIELD && !*site->name)) {
    return site->identity;
  }
  return site->identity = hcen_ghc_names_field(site)
                              ? intern_field(recorder, site)
                              : intern_variable(recorder, site);
}

uint64_t hcen_ghc_line_identity(hcen_recorder *recorder,
                                const hcen_ghc_site *site) {
  char text[HCEN_GHC_NAME_SIZE];
  hcen_ghc_table_name("", site->module->name, site->function, text,
                      sizeof text);
  hcen_name name = {.name = text, .line = site->line, .column = site->column};
  return hcen_ghc_intern_in(recorder, site->module, name);
}

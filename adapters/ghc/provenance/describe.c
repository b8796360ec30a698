#include "adapters/ghc/provenance/describe.h"

#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <string.h>

#include "adapters/ghc/holders/holders.h"
#include "adapters/ghc/provenance/elf_symbols.h"
#include "adapters/ghc/provenance/places.h"
#include "adapters/ghc/sampling/code_names.h"

static hcen_symbols *program_symbols;
static bool tried_program_symbols;

/* The loader lists the program first. */
static int open_program(struct dl_phdr_info *object, size_t size, void *data) {
  (void)size;
  (void)data;
  program_symbols = hcen_symbols_open("/proc/self/exe", object->dlpi_addr);
  return 1;
}

void hcen_ghc_close_symbols(void) {
  hcen_symbols_close(program_symbols);
  program_symbols = NULL;
}

const hcen_symbols *hcen_ghc_program_symbols(void) {
  if (!tried_program_symbols) {
    tried_program_symbols = true;
    dl_iterate_phdr(open_program, NULL);
  }
  return program_symbols;
}

static bool find_symbol(uint64_t address, hcen_ghc_symbol *out) {
  char name[HCEN_GHC_NAME_SIZE];
  if (hcen_ghc_program_symbols() &&
      hcen_symbols_find(program_symbols, address, "_info", name, sizeof name)) {
    return hcen_ghc_parse_symbol(name, out);
  }
  const void *code = (const void *)(uintptr_t)address;
  Dl_info library;
  return !hcen_ghc_is_static() && dladdr(code, &library) &&
         library.dli_saddr == code &&
         hcen_ghc_parse_symbol(library.dli_sname, out);
}

static void set_part(hcen_provenance *out, const char *key, const char *start,
                     size_t length) {
  char part[PATH_MAX];
  snprintf(part, sizeof part, "%.*s", (int)length, start);
  hcen_provenance_set(out, key, part);
}

static void set_span(hcen_provenance *out, const char *file,
                     hcen_ghc_span span) {
  set_part(out, "file", file, span.file_length);
  hcen_provenance_set_number(out, "line", span.line);
  hcen_provenance_set_number(out, "column", span.column);
  hcen_provenance_set_number(out, "end_line", span.end_line);
  hcen_provenance_set_number(out, "end_column", span.end_column);
}

void hcen_ghc_set_location(hcen_provenance *out, const char *location) {
  hcen_ghc_span span;
  if (hcen_ghc_parse_span(location, &span)) set_span(out, location, span);
}

static void set_origin(hcen_provenance *out, bool is_users) {
  hcen_provenance_set(out, "origin", is_users ? "user" : "library");
}

static void describe_by_map(const hcen_ghc_ipe *entry, hcen_provenance *out) {
  char text[PATH_MAX];
  hcen_ghc_table_name(entry->table, entry->module, entry->label, text,
                      sizeof text);
  hcen_provenance_set(out, "name", text);
  hcen_provenance_set(out, "table", entry->table);
  hcen_provenance_set(out, "type", entry->type);
  hcen_provenance_set(out, "label", entry->label);
  hcen_provenance_set(out, "module", entry->module);
  hcen_provenance_set(out, "unit", entry->unit);
  hcen_ghc_place place;
  if (!hcen_ghc_find_place(entry, &place)) {
    set_origin(out, hcen_ghc_has_modules()
                        ? hcen_ghc_has_module(entry->module)
                        : strncmp(entry->module, "GHC.", 4) != 0);
    return;
  }
  set_span(out, place.file, place.span);
  set_origin(out, place.is_users);
  if (!place.module) return;
  hcen_provenance_set(out, "directory", place.module->directory);
  hcen_provenance_set(out, "source_hash", place.module->source_hash);
}

/* With no map, the plugin still knows where a top-level name is defined. */
static void locate_definition(const hcen_ghc_symbol *symbol,
                              hcen_provenance *out) {
  const hcen_ghc_site *site =
      hcen_ghc_definition_of(symbol->module, symbol->label);
  if (!site || !site->line) return;
  hcen_provenance_set(out, "file", site->module->file);
  hcen_provenance_set_number(out, "line", site->line);
  hcen_provenance_set(out, "directory", site->module->directory);
  hcen_provenance_set(out, "source_hash", site->module->source_hash);
}

static void describe_by_symbol(uint64_t identity, const char *kind,
                               hcen_provenance *out) {
  hcen_ghc_symbol symbol;
  if (!find_symbol(identity, &symbol)) return;
  /* Users know "stg_ARR_WORDS" by its closure type. */
  bool only_repeats_kind = kind && strncmp(symbol.name, "stg_", 4) == 0 &&
                           strcmp(symbol.name + 4, kind) == 0;
  if (!only_repeats_kind) hcen_provenance_set(out, "name", symbol.name);
  hcen_provenance_set(out, "label", symbol.label);
  hcen_provenance_set(out, "module", symbol.module);
  hcen_provenance_set(out, "unit", symbol.unit);
  if (!*symbol.module) {
    hcen_provenance_set(out, "origin", "runtime");
    return;
  }
  hcen_ghc_table_name("", symbol.module, symbol.label, symbol.name,
                      sizeof symbol.name);
  hcen_provenance_set(out, "name", symbol.name);
  set_origin(out, strcmp(symbol.unit, "main") == 0 ||
                      hcen_ghc_has_module(symbol.module));
  locate_definition(&symbol, out);
}

/* A return address that the map does not name lies in the code of its function.
 */
static bool describe_by_function(uint64_t identity, hcen_provenance *out) {
  unsigned type = hcen_ghc_info_table(identity)->type;
  if (type != RET_SMALL && type != RET_BIG) return false;
  hcen_call_site site = {0};
  hcen_ghc_name_code(NULL, identity, &site);
  if (!site.module) return false;
  hcen_provenance_set(out, "name", site.name);
  hcen_provenance_set(out, "module", site.module);
  hcen_provenance_set(out, "origin", site.origin);
  if (!site.file) return true;
  hcen_provenance_set(out, "file", site.file);
  hcen_provenance_set_number(out, "line", site.line);
  hcen_provenance_set(out, "source_hash", site.source_hash);
  return true;
}

static void describe_by_constructor(const char *name, hcen_provenance *out) {
  hcen_ghc_constructor parts;
  if (!hcen_ghc_parse_constructor(name, &parts)) return;
  set_part(out, "unit", name, parts.unit_length);
  set_part(out, "module", parts.module, parts.module_length);
  hcen_provenance_set(out, "label", parts.name);
  set_origin(out, hcen_ghc_is_users_constructor(name));
}

static void set_role(hcen_provenance *out, const char *kind, const char *name) {
  const char *role = hcen_ghc_role(kind);
  if (hcen_ghc_is_spine(name)) role = "spine";
  /* A reader tells a leaf by its kind. */
  if (role && strcmp(role, "leaf") != 0) hcen_provenance_set(out, "role", role);
  if (hcen_ghc_owns_native_memory(name)) {
    hcen_provenance_set(out, "owns", "native");
  }
}

static hcen_lookup describe_table(uint64_t identity, hcen_provenance *out) {
  const StgInfoTable *table = hcen_ghc_info_table(identity);
  const char *kind = hcen_ghc_closure_type_name(table->type);
  const char *constructor = hcen_ghc_constructor_name(table);
  hcen_provenance_set(out, "kind", kind);
  hcen_provenance_set(out, "name", kind);

  hcen_ghc_ipe entry;
  hcen_lookup answer = hcen_ghc_find_ipe(identity, &entry);
  if (answer == HCEN_FOUND) {
    describe_by_map(&entry, out);
    if (!*entry.label) describe_by_function(identity, out);
  } else if (constructor) {
    describe_by_constructor(constructor, out);
  } else if (!describe_by_function(identity, out)) {
    describe_by_symbol(identity, kind, out);
  }
  hcen_provenance_set(out, "name", constructor);
  bool is_finalizer = identity == (uintptr_t)&stg_C_FINALIZER_LIST_info;
  set_role(out, kind ? kind : "",
           is_finalizer  ? "C_FINALIZER_LIST"
           : constructor ? constructor
                         : "");
  return answer;
}

static hcen_lookup describe(void *context, uint64_t identity,
                            hcen_provenance *out) {
  (void)context;
  if (identity == HCEN_GHC_PROFILING_HEADERS) {
    hcen_provenance_set(out, "name", "(profiling headers)");
    hcen_provenance_set(out, "kind", "PROFILING_HEADER");
    return HCEN_FOUND;
  }
  if (hcen_ghc_describe_root(identity, out)) return HCEN_FOUND;
  return describe_table(identity, out);
}

hcen_domain_config hcen_ghc_info_table_domain(void) {
  /* -hi prints where the table starts, not where headers point. */
  uintptr_t header = (uintptr_t)&stg_ARR_WORDS_info;
  hcen_domain_config config = {
      .size = sizeof config,
      .name = "info-table",
      .describe = describe,
      .addresses = true,
      .address_offset = header - (uintptr_t)hcen_ghc_info_table(header)};
  return config;
}

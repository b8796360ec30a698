#include "adapters/ghc/sampling/code_names.h"

#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

#include "adapters/ghc/provenance/describe.h"
#include "adapters/ghc/provenance/places.h"
#include "adapters/ghc/sampling/stack.h"
#include "heapcensus/ghc_names.h"

/* Every function and info table starts on a word. */
enum { STEP = sizeof(StgWord), FARTHEST_BYTES = 256 << 10 };

static const char *const PLACE_NAMES[HCEN_GHC_PLACE_LIMIT] = {
    [HCEN_GHC_IN_COLLECTOR] = "[collector]",
    [HCEN_GHC_IN_SCHEDULER] = "[scheduler]",
    [HCEN_GHC_IN_FOREIGN_CALL] = "[foreign call]",
    [HCEN_GHC_IN_UNKNOWN_CALLER] = "[unknown caller]",
    [HCEN_GHC_IN_LOST_SAMPLE] = "[lost samples]"};

/* The sampler copies these, and asks for one address at a time. */
static struct {
  char name[HCEN_GHC_NAME_SIZE + 32];
  hcen_ghc_place place;
  hcen_ghc_symbol symbol;
} text;

static bool starts_with(const char *whole, const char *start) {
  return strncmp(whole, start, strlen(start)) == 0;
}

static bool find_symbol(uint64_t address, char *name) {
  const hcen_symbols *symbols = hcen_ghc_program_symbols();
  return symbols &&
         hcen_symbols_find(symbols, address, "_info", name, HCEN_GHC_NAME_SIZE);
}

static bool is_return_point(uint64_t code) {
  unsigned type = hcen_ghc_info_table(code)->type;
  return type == RET_SMALL || type == RET_BIG;
}

/* Many return addresses have no span, or that of a library's inlined code. They
 * lie in their function after its entry and its earlier return addresses, so
 * the nearest of those in the user's source stands in. */
static uint64_t best_stand_in(uint64_t code) {
  uint64_t with_span = 0, at = code;
  hcen_ghc_ipe entry;
  for (; code - at < FARTHEST_BYTES; at -= STEP) {
    if (hcen_ghc_find_ipe(at, &entry) != HCEN_FOUND) continue;
    if (hcen_ghc_find_place(&entry, &text.place)) {
      if (text.place.is_users) return at;
      if (!with_span) with_span = at;
    }
    if (!is_return_point(at)) return with_span ? with_span : at;
  }
  return code;
}

static const char *origin_of(const char *module) {
  bool is_users = hcen_ghc_has_modules() ? hcen_ghc_has_module(module)
                                         : !starts_with(module, "GHC.");
  return is_users ? "user" : "library";
}

static void name_by_map(uint64_t code, hcen_call_site *out) {
  hcen_ghc_ipe entry;
  if (hcen_ghc_find_ipe(best_stand_in(code), &entry) != HCEN_FOUND) return;
  hcen_ghc_table_name(entry.table, entry.module, entry.label, text.name,
                      sizeof text.name);
  out->name = text.name;
  out->module = entry.module;
  out->origin = origin_of(entry.module);
  if (!hcen_ghc_find_place(&entry, &text.place)) return;
  out->file = text.place.file;
  out->line = text.place.span.line;
  if (text.place.module) out->source_hash = text.place.module->source_hash;
}

static void name_by_symbol(const char *symbol, hcen_call_site *out) {
  bool is_runtime =
      starts_with(symbol, "stg_") || starts_with(symbol, "__stg_");
  if (is_runtime || !hcen_ghc_parse_symbol(symbol, &text.symbol)) {
    snprintf(text.name, sizeof text.name, "%s", symbol);
    out->name = text.name;
    out->origin = is_runtime ? "runtime" : "library";
    return;
  }
  const hcen_ghc_symbol *parts = &text.symbol;
  hcen_ghc_table_name("", parts->module, parts->label, text.name,
                      sizeof text.name);
  out->name = text.name;
  out->module = parts->module;
  bool is_users = !*parts->unit || strcmp(parts->unit, "main") == 0 ||
                  hcen_ghc_has_module(parts->module);
  out->origin = is_users ? "user" : "library";
  /* With no map, the plugin still knows where a top-level name is defined. */
  const hcen_ghc_site *site =
      hcen_ghc_definition_of(parts->module, parts->label);
  if (!site || !site->line) return;
  out->file = site->module->file;
  out->line = site->line;
  out->source_hash = site->module->source_hash;
}

/* Code that is not exported has no symbol. Between two symbols of one module,
 * it is of that module. */
static void name_by_neighbours(const char *before, uint64_t address,
                               hcen_call_site *out) {
  char after[HCEN_GHC_NAME_SIZE], module[HCEN_GHC_NAME_SIZE];
  name_by_symbol(before, out);
  snprintf(module, sizeof module, "%s", out->module ? out->module : "");
  *out = (hcen_call_site){0};
  for (uint64_t at = address + STEP; at - address < FARTHEST_BYTES;
       at += STEP) {
    if (!find_symbol(at, after)) continue;
    name_by_symbol(after, out);
    break;
  }
  if (out->module && strcmp(out->module, module) == 0) {
    snprintf(text.name, sizeof text.name, "%s.[local]", module);
    *out = (hcen_call_site){
        .name = text.name, .module = out->module, .origin = out->origin};
  } else {
    *out = (hcen_call_site){0};
  }
}

static void name_in_program(uint64_t address, hcen_call_site *out) {
  uint64_t word = address - address % STEP;
  char symbol[HCEN_GHC_NAME_SIZE];
  hcen_ghc_ipe entry;
  for (uint64_t at = word; word - at < FARTHEST_BYTES && hcen_ghc_is_code(at);
       at -= STEP) {
    if (hcen_ghc_find_ipe(at, &entry) == HCEN_FOUND) {
      name_by_map(at, out);
      return;
    }
    if (!find_symbol(at, symbol)) continue;
    if (address - at <= hcen_symbols_size(hcen_ghc_program_symbols(), at)) {
      name_by_symbol(symbol, out);
    } else {
      name_by_neighbours(symbol, word, out);
    }
    return;
  }
}

static void name_in_library(uint64_t address, hcen_call_site *out) {
  Dl_info library;
  if (!dladdr((const void *)(uintptr_t)address, &library)) return;
  if (library.dli_sname) {
    name_by_symbol(library.dli_sname, out);
    return;
  }
  const char *slash = strrchr(library.dli_fname, '/');
  snprintf(text.name, sizeof text.name, "[%s]",
           slash ? slash + 1 : library.dli_fname);
  out->name = text.name;
  out->origin = "library";
}

void hcen_ghc_name_code(void *context, uint64_t address, hcen_call_site *out) {
  (void)context;
  if (address < HCEN_GHC_PLACE_LIMIT) {
    out->name = PLACE_NAMES[address];
    out->origin = "runtime";
    return;
  }
  uint64_t code = address & ~HCEN_GHC_IS_RUNNING;
  if (hcen_ghc_is_code(code)) {
    name_in_program(code, out);
  } else {
    name_in_library(code, out);
  }
  /* The runtime's frames only pass values on. Its code takes time of its own.
   */
  out->hidden =
      code == address && out->origin && strcmp(out->origin, "runtime") == 0;
}

#include "lib/ghc/import/executable.h"

#include <errno.h>
#include <string.h>

#include "heapcensus/ghc_names.h"
#include "lib/base/error.h"
#include "lib/ghc/import/bands.h"

/* A band is the address of an info table, and the table's symbol is at its end.
 * The table is two words, with the closure type in the first half of the last;
 * a -prof build puts two more words in front. */
enum { PLAIN_WORDS = 2, PROFILED_WORDS = 4 };

typedef struct table_reader {
  const hcen_symbols *symbols;
  size_t table_size;
} table_reader;

typedef struct match_count {
  size_t bands;
  size_t typed;
  size_t named;
} match_count;

hcen_symbols *hcen_open_executable(const char *path, hcen_error *error) {
  hcen_symbols *symbols = hcen_symbols_open(path, 0);
  if (!symbols && errno == ENOEXEC) {
    hcen_fail(error, HCEN_ERROR_FORMAT,
              "%s: not an ELF program; give --exe the program that was "
              "profiled",
              path);
  } else if (!symbols) {
    hcen_fail_errno(error, errno, "%s: cannot read", path);
  }
  return symbols;
}

static const char *closure_type(table_reader reader, uint64_t address) {
  size_t word = hcen_symbols_word_size(reader.symbols);
  uint64_t number = 0;
  hcen_symbols_read_code(reader.symbols, address + reader.table_size - word,
                         word / 2, &number);
  return hcen_ghc_closure_type_name(number);
}

static bool find_symbol(table_reader reader, uint64_t address,
                        char symbol[HCEN_GHC_NAME_SIZE],
                        hcen_ghc_symbol *parts) {
  return hcen_symbols_find(reader.symbols, address + reader.table_size, "_info",
                           symbol, HCEN_GHC_NAME_SIZE) &&
         hcen_ghc_parse_symbol(symbol, parts);
}

static match_count count_matches(const hcen_catalog *catalog,
                                 table_reader reader) {
  match_count count = {0};
  for (size_t i = 0; i < hcen_catalog_identity_count(catalog); i++) {
    const hcen_identity *band = hcen_catalog_identity_at(catalog, i);
    if (!hcen_is_info_table(band)) continue;
    char symbol[HCEN_GHC_NAME_SIZE];
    hcen_ghc_symbol parts;
    count.bands++;
    count.typed += closure_type(reader, band->value) != NULL;
    count.named += find_symbol(reader, band->value, symbol, &parts);
  }
  return count;
}

static void describe(hcen_import *import, table_reader reader,
                     const hcen_identity *band) {
  hcen_import_text_field(import, band, "kind",
                         closure_type(reader, band->value));
  char symbol[HCEN_GHC_NAME_SIZE];
  hcen_ghc_symbol parts;
  if (!find_symbol(reader, band->value, symbol, &parts)) return;
  hcen_import_text_field(import, band, "name", parts.name);
  hcen_import_text_field(import, band, "table", symbol);
  hcen_import_text_field(import, band, "unit", parts.unit);
  hcen_import_text_field(import, band, "module", parts.module);
  if (!parts.is_constructor) {
    hcen_import_text_field(import, band, "label", parts.label);
  }
}

void hcen_name_from_executable(hcen_import *import,
                               const hcen_symbols *symbols) {
  const hcen_catalog *catalog = import->catalog;
  size_t word = hcen_symbols_word_size(symbols);
  table_reader reader = {symbols, PLAIN_WORDS * word};
  table_reader profiled = {symbols, PROFILED_WORDS * word};
  match_count count = count_matches(catalog, reader);
  match_count if_profiled = count_matches(catalog, profiled);
  if (if_profiled.named + if_profiled.typed > count.named + count.typed) {
    reader = profiled;
    count = if_profiled;
  }

  if (count.bands == 0) {
    hcen_import_warn(import, "--exe is of no use here: there are no -hi bands");
  } else if (count.typed * 2 < count.bands && count.named * 2 < count.bands) {
    /* The few matches would be chance, and their names wrong. */
    hcen_import_warn(import,
                     "no band is named from %.150s, where only %zu of %zu are "
                     "info tables: it must be the very build that was "
                     "profiled, linked without -dynamic or -pie",
                     import->executable, count.typed, count.bands);
    return;
  } else if (count.named == 0) {
    hcen_import_warn(import,
                     "%.150s has no symbol for any band; is it stripped?",
                     import->executable);
  }
  for (size_t i = 0; i < hcen_catalog_identity_count(catalog); i++) {
    const hcen_identity *band = hcen_catalog_identity_at(catalog, i);
    if (hcen_is_info_table(band) && band->lookup != HCEN_FOUND) {
      describe(import, reader, band);
    }
  }
}

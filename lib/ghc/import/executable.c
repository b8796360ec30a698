#include "lib/ghc/import/executable.h"

#include "heapcensus/ghc_names.h"
#include "lib/ghc/import/bands.h"

/* A band is the address of an info table, and the table's symbol is at its end.
 * The table is two words, with the closure type in the first half of the last;
 * a -prof build puts two more words in front. */
enum { PLAIN_WORDS = 2, PROFILED_WORDS = 4 };

typedef struct table_reader {
  const hcen_program *program;
  size_t table_size;
} table_reader;

typedef struct match_count {
  size_t bands;
  size_t typed;
  size_t named;
} match_count;

static const char *closure_type(table_reader reader, uint64_t address) {
  size_t word = hcen_program_word_size(reader.program);
  return hcen_ghc_closure_type_name(hcen_program_half_word(
      reader.program, address + reader.table_size - word));
}

/* NULL unless the table has a symbol of GHC's. */
static const char *find_symbol(table_reader reader, uint64_t address,
                               hcen_ghc_symbol *parts) {
  const char *symbol =
      hcen_program_table_symbol(reader.program, address + reader.table_size);
  return symbol && hcen_ghc_parse_symbol(symbol, parts) ? symbol : NULL;
}

static match_count count_matches(const hcen_catalog *catalog,
                                 table_reader reader) {
  match_count count = {0};
  for (size_t i = 0; i < hcen_catalog_identity_count(catalog); i++) {
    const hcen_identity *band = hcen_catalog_identity_at(catalog, i);
    if (!hcen_is_info_table(band)) continue;
    hcen_ghc_symbol parts;
    count.bands++;
    count.typed += closure_type(reader, band->value) != NULL;
    count.named += find_symbol(reader, band->value, &parts) != NULL;
  }
  return count;
}

/* After GHC 9.14 a band is a module's number, from 1, and then in 32 bits its
 * place in that module's map; or 0. Addresses are aligned, and these are not.
 */
static bool bands_are_identifiers(const hcen_catalog *catalog) {
  bool any_is_no_address = false;
  for (size_t i = 0; i < hcen_catalog_identity_count(catalog); i++) {
    const hcen_identity *band = hcen_catalog_identity_at(catalog, i);
    if (!hcen_is_info_table(band)) continue;
    if (band->value > 0 && band->value <= UINT32_MAX) return false;
    any_is_no_address |= band->value == 0 || band->value % 4 != 0;
  }
  return any_is_no_address;
}

static void describe(hcen_import *import, table_reader reader,
                     const hcen_identity *band) {
  hcen_import_text_field(import, band, "kind",
                         closure_type(reader, band->value));
  hcen_ghc_symbol parts;
  const char *symbol = find_symbol(reader, band->value, &parts);
  if (!symbol) return;
  hcen_import_text_field(import, band, "name", parts.name);
  hcen_import_text_field(import, band, "table", symbol);
  hcen_import_text_field(import, band, "unit", parts.unit);
  hcen_import_text_field(import, band, "module", parts.module);
  if (!parts.is_constructor) {
    hcen_import_text_field(import, band, "label", parts.label);
  }
}

void hcen_name_from_executable(hcen_import *import,
                               const hcen_program *program) {
  const hcen_catalog *catalog = import->catalog;
  size_t word = hcen_program_word_size(program);
  table_reader reader = {program, PLAIN_WORDS * word};
  table_reader profiled = {program, PROFILED_WORDS * word};
  match_count count = count_matches(catalog, reader);
  match_count if_profiled = count_matches(catalog, profiled);
  if (if_profiled.named + if_profiled.typed > count.named + count.typed) {
    reader = profiled;
    count = if_profiled;
  }

  if (count.bands == 0) {
    hcen_import_warn(import, "--exe is of no use here: there are no -hi bands");
  } else if (bands_are_identifiers(catalog)) {
    hcen_import_warn(import,
                     "--exe is of no use here: this GHC's -hi bands are "
                     "identifiers, not addresses; run with +RTS -hi -l and "
                     "give the eventlog");
    return;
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

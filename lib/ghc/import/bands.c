#include "lib/ghc/import/bands.h"

#include <stdlib.h>
#include <string.h>

#include "heapcensus/ghc_names.h"

static const char INFO_TABLES[] = "info-table";

const hcen_domain_info *hcen_info_table_domain(hcen_import *import) {
  return hcen_import_domain(import, INFO_TABLES, true);
}

bool hcen_is_info_table(const hcen_identity *identity) {
  return identity->domain && strcmp(identity->domain->name, INFO_TABLES) == 0;
}

bool hcen_parse_band_address(const char *text, uint64_t *address) {
  /* GHC prints with %p, which on Windows is sixteen digits and no prefix. */
  bool prefixed = strncmp(text, "0x", 2) == 0;
  const char *digits = prefixed ? text + 2 : text;
  size_t count =
      strspn(digits, prefixed ? "0123456789abcdef" : "0123456789abcdefABCDEF");
  bool shortest = count == 1 || (count > 1 && count <= 16 && *digits != '0');
  if (digits[count] || !(prefixed ? shortest : count == 16 && *digits == '0')) {
    return false;
  }
  *address = strtoull(digits, NULL, 16);
  return true;
}

const hcen_series_info *hcen_heap_series(hcen_import *import,
                                         const hcen_domain_info *domain,
                                         bool with_stacks) {
  static const hcen_value_column BYTES = {"bytes", "bytes", HCEN_LEVEL};
  hcen_key_info keys[] = {{"identity", domain}, {"stack", NULL}};
  return hcen_import_series(import,
                            (hcen_series_info){.name = "heap",
                                               .keys = keys,
                                               .key_count = with_stacks ? 2 : 1,
                                               .values = &BYTES,
                                               .value_count = 1});
}

/* The length of the "Data.Map" in "Data.Map.Bin", or 0. */
static size_t module_length(const char *text) {
  size_t length = 0;
  for (const char *at = text; (*at >= 'A' && *at <= 'Z') || (*at & 0x80);) {
    at += strcspn(at, ". ");
    if (*at != '.' || !at[1]) break;
    length = (size_t)(at++ - text);
  }
  return length;
}

/* -hT calls a constructor "unit:Module.Name"; -hd calls a function or thunk
 * "<unit:Module.name>", with no unit before GHC 9. */
static void describe_qualified(hcen_import *import, const hcen_named *band) {
  const hcen_identity *identity = band->identity;
  bool is_code = band->text[0] == '<' && band->text[band->length - 1] == '>';
  const char *unit = band->text + is_code;
  size_t unit_length = strcspn(unit, ": (/");
  bool has_unit = unit_length > 0 && unit[unit_length] == ':';
  const char *module = has_unit ? unit + unit_length + 1 : unit;
  size_t length = module_length(module);
  if (length == 0 || !(has_unit || is_code)) return;

  if (has_unit) hcen_import_field(import, identity, "unit", unit, unit_length);
  hcen_import_field(import, identity, "module", module, length);
  if (is_code) {
    const char *label = module + length + 1;
    hcen_import_field(import, identity, "label", label, strlen(label) - 1);
  } else {
    hcen_import_text_field(import, identity, "kind", "CONSTR");
  }
}

static void describe(hcen_import *import, hcen_breakdown breakdown,
                     const hcen_named *band) {
  const char *key = NULL;
  if (breakdown == HCEN_BREAKDOWN_MODULE) {
    key = "module";
  } else if (breakdown == HCEN_BREAKDOWN_TYPE) {
    key = "type";
  } else if (hcen_ghc_closure_type_number(band->text)) {
    key = "kind";
  }
  if (key) {
    hcen_import_text_field(import, band->identity, key, band->text);
  } else {
    describe_qualified(import, band);
  }
}

/* Our own exports can hold these two. */
static const hcen_identity *special(hcen_import *import, const char *text) {
  hcen_identity_role role = HCEN_ROLE_ORDINARY;
  if (strcmp(text, "(overflow)") == 0) role = HCEN_ROLE_OVERFLOW;
  if (strcmp(text, "(unattributed)") == 0) role = HCEN_ROLE_UNATTRIBUTED;
  if (role == HCEN_ROLE_ORDINARY) return NULL;
  const hcen_identity *identity = hcen_catalog_special(import->catalog, role);
  hcen_import_catalogued(import, identity != NULL);
  return identity;
}

static void add_band(hcen_import *import, hcen_bands *bands, hcen_named *band) {
  uint64_t address = 0;
  bool is_address = (bands->breakdown == HCEN_BREAKDOWN_UNKNOWN ||
                     bands->breakdown == HCEN_BREAKDOWN_INFO_TABLE) &&
                    hcen_parse_band_address(band->text, &address);
  const hcen_domain_info *domain =
      is_address ? hcen_info_table_domain(import)
                 : hcen_import_domain(import, "band", false);
  if (!bands->series) bands->series = hcen_heap_series(import, domain, false);

  band->identity = is_address ? hcen_import_identity(import, domain, address)
                              : special(import, band->text);
  if (!band->identity) {
    hcen_import_identify(import, band, domain);
    describe(import, bands->breakdown, band);
  } else if (is_address && address == 0) {
    /* After GHC 9.14, every table that the map lacks has this identifier. */
    hcen_import_text_field(import, band->identity, "name", "(not in the map)");
  }
  band->bucket = hcen_import_bucket(import, bands->series,
                                    &(hcen_key){.identity = band->identity});
}

const hcen_bucket *hcen_band(hcen_import *import, hcen_bands *bands,
                             const char *text, size_t length) {
  hcen_named *band = bands->previous ? bands->previous->successor : NULL;
  if (!band || band->length != length ||
      memcmp(band->text, text, length) != 0) {
    band = hcen_import_named(import, &import->names, text, length);
    if (!band) return NULL;
    if (!bands->series) {
      bands->series = hcen_catalog_find_series(import->catalog, "heap");
    }
    if (!band->bucket) add_band(import, bands, band);
    if (bands->previous) bands->previous->successor = band;
  }
  bands->previous = band;
  return band->bucket;
}

void hcen_queue_heap_frame(hcen_import *import, hcen_bands *bands,
                           uint64_t time_ns) {
  if (time_ns >= bands->latest_ns) {
    bands->latest_ns = time_ns;
  } else if (!bands->warned_of_order) {
    bands->warned_of_order = true;
    hcen_import_warn(import,
                     "time goes backwards; such heap samples are given the "
                     "latest time so far");
  }
  hcen_import_frame(import, bands->series, bands->latest_ns, 0);
}

void hcen_note_breakdown(hcen_import *import, hcen_bands *bands,
                         uint64_t breakdown) {
  if (breakdown == HCEN_BREAKDOWN_UNKNOWN || breakdown > HCEN_BREAKDOWN_ERA)
    return;
  bands->breakdown = (hcen_breakdown)breakdown;
  char flag[] = {'-', 'h', hcen_breakdown_letter(bands->breakdown)};
  hcen_import_note(import, "breakdown", flag, sizeof flag);
}

void hcen_explain_no_samples(hcen_import *import, const char *reason) {
  hcen_import_warn(import, "no heap samples: %s",
                   reason ? reason
                          : "the program was idle or ended before the first "
                            "census; shorten the interval, as in +RTS -i0.01");
}

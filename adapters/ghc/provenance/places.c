#include "adapters/ghc/provenance/places.h"

#include <stdio.h>
#include <string.h>

static bool starts_with(const char *text, const char *start) {
  return strncmp(text, start, strlen(start)) == 0;
}

/* Dependencies, and some builds of GHC's own libraries, have a map too. The
 * plugin compiles only the project. */
bool hcen_ghc_find_place(const hcen_ghc_ipe *entry, hcen_ghc_place *place) {
  snprintf(place->file, sizeof place->file, "%s%s%s", entry->file,
           *entry->file ? ":" : "", entry->span);
  if (!hcen_ghc_parse_span(place->file, &place->span)) return false;
  place->file[place->span.file_length] = '\0';
  place->module =
      hcen_ghc_module_of_file(place->file, entry->module, entry->unit);
  place->is_users = hcen_ghc_has_modules()
                        ? place->module != NULL
                        : !starts_with(entry->module, "GHC.");
  return true;
}

/* Cabal calls the units of a project's own packages "inplace". */
bool hcen_ghc_is_users_constructor(const char *description) {
  const char *local = strstr(description, "-inplace");
  return starts_with(description, "main:") ||
         (local && strchr(local, ':') == strchr(description, ':')) ||
         hcen_ghc_module_of_constructor(description);
}

/* A span in another module's file is that of inlined code. */
static bool is_in_own_file(const hcen_ghc_ipe *entry,
                           const hcen_ghc_place *place) {
  if (place->module) return strcmp(place->module->name, entry->module) == 0;
  const char *dot = strrchr(entry->module, '.');
  const char *stem = dot ? dot + 1 : entry->module;
  return strcmp(stem, "Main") == 0 || strstr(place->file, stem);
}

/* The map has no span for many return addresses. They lie in the code of their
 * function, after its entry and its earlier return addresses, so the nearest of
 * those that has a span stands in. */
uint64_t hcen_ghc_locate_code(uint64_t code) {
  enum { FARTHEST_BYTES = 4096 };
  hcen_ghc_ipe entry;
  hcen_ghc_place place;
  if (hcen_ghc_find_ipe(code, &entry) != HCEN_FOUND) return 0;
  uint64_t inlined = 0;
  for (uint64_t at = code; code - at < FARTHEST_BYTES; at -= sizeof(StgWord)) {
    if (hcen_ghc_find_ipe(at, &entry) != HCEN_FOUND) continue;
    unsigned type = hcen_ghc_info_table(at)->type;
    bool is_return = type == RET_SMALL || type == RET_BIG;
    if ((is_return || type == FUN_STATIC) &&
        hcen_ghc_find_place(&entry, &place) && place.is_users) {
      if (is_in_own_file(&entry, &place)) return at;
      if (!inlined) inlined = at;
    }
    if (!is_return) break;
  }
  return inlined;
}

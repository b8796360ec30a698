#include "adapters/ghc/provenance/ipe.h"

#include <stdatomic.h>

#include "adapters/ghc/runtime.h"

static atomic_bool has_map;

void hcen_ghc_note_map(void) { has_map = true; }

#if __GLASGOW_HASKELL__ >= 902

typedef InfoProvEnt *(*oldest_lookup)(StgInfoTable *);
typedef InfoProvEnt *(*returning_lookup)(const StgInfoTable *);
typedef bool (*filling_lookup)(const StgInfoTable *, InfoProvEnt *);

/* lookupIPE changed its type in minor releases, so the type itself decides. */
#define LOOKUP_IF(type) _Generic(&lookupIPE, type : lookupIPE, default : NULL)
#define LOOKUP_IS(type) _Generic(&lookupIPE, type : 1, default : 0)

_Static_assert(LOOKUP_IS(oldest_lookup) || LOOKUP_IS(returning_lookup) ||
                   LOOKUP_IS(filling_lookup),
               "heapcensus does not know this GHC's lookupIPE");

static const InfoProvEnt *find_entry(const StgInfoTable *info,
                                     InfoProvEnt *storage) {
  oldest_lookup oldest = LOOKUP_IF(oldest_lookup);
  returning_lookup returning = LOOKUP_IF(returning_lookup);
  filling_lookup filling = LOOKUP_IF(filling_lookup);
  if (oldest) return oldest((StgInfoTable *)info);
  if (returning) return returning(info);
  return filling(info, storage) ? storage : NULL;
}

static const char *or_empty(const char *text) { return text ? text : ""; }

hcen_lookup hcen_ghc_find_ipe(uint64_t identity, hcen_ghc_ipe *out) {
  InfoProvEnt storage;
  const InfoProvEnt *entry =
      find_entry((const StgInfoTable *)(uintptr_t)identity, &storage);
  if (!entry) return has_map ? HCEN_MISSING : HCEN_NO_MAP;
  hcen_ghc_note_map();
  *out = (hcen_ghc_ipe){.table = or_empty(entry->prov.table_name),
                        .type = or_empty(entry->prov.ty_desc),
                        .label = or_empty(entry->prov.label),
                        .module = or_empty(entry->prov.module),
                        .unit = "",
                        .file = ""};
#if __GLASGOW_HASKELL__ >= 910
  out->unit = or_empty(entry->prov.unit_id);
#endif
#if __GLASGOW_HASKELL__ >= 906
  out->file = or_empty(entry->prov.src_file);
  out->span = or_empty(entry->prov.src_span);
#else
  out->span = or_empty(entry->prov.srcloc);
#endif
  return HCEN_FOUND;
}

#else

hcen_lookup hcen_ghc_find_ipe(uint64_t identity, hcen_ghc_ipe *out) {
  (void)identity;
  (void)out;
  return HCEN_NO_MAP;
}

#endif

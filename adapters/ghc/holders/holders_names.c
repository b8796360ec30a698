/* Which identities make up a chain, and the names of those with no table. */
#include <string.h>

#include "adapters/ghc/holders/holders.h"
#include "adapters/ghc/holders/holders_walk.h"

/* The address of an entry is its identity. */
static const struct {
  const char *name;
  const char *kind;
} LABELS[HCEN_GHC_LABEL_COUNT] = {
    [HCEN_GHC_THREAD] = {"thread", "THREAD"},
    [HCEN_GHC_STABLE_POINTER] = {"stable pointer", "ROOT"},
    [HCEN_GHC_WEAK_POINTER] = {"weak pointer", "ROOT"},
    [HCEN_GHC_IOREF] = {"IORef", "MUT_VAR"},
    [HCEN_GHC_MVAR] = {"MVar", "MVAR"},
    [HCEN_GHC_TVAR] = {"TVar", "TVAR"},
};

uint64_t hcen_ghc_label_identity(hcen_ghc_label label) {
  return (uintptr_t)&LABELS[label];
}

static bool is_label(uint64_t identity) {
  return identity - (uintptr_t)LABELS < sizeof LABELS;
}

bool hcen_ghc_describe_root(uint64_t identity, hcen_provenance *out) {
  if (!is_label(identity)) return false;
  size_t label = (identity - (uintptr_t)LABELS) / sizeof *LABELS;
  hcen_provenance_set(out, "name", LABELS[label].name);
  hcen_provenance_set(out, "kind", LABELS[label].kind);
  hcen_provenance_set(out, "role", hcen_ghc_role(LABELS[label].kind));
  hcen_provenance_set(out, "origin", "runtime");
  return true;
}

hcen_ghc_site *hcen_ghc_known_fields(hcen_ghc_walk *walk,
                                     const StgInfoTable *table) {
  if (table->type > CONSTR_NOCAF || !walk->keeps_chains) return NULL;
  size_t slot = (uintptr_t)table % HCEN_GHC_CACHED_TABLES;
  if (walk->tables[slot].table != table) {
    walk->tables[slot].table = table;
    walk->tables[slot].fields = hcen_ghc_fields_of(table);
  }
  return walk->tables[slot].fields;
}

uint64_t hcen_ghc_whole_identity(void *context, uint64_t identity) {
  (void)context;
  if (is_label(identity) || identity >= HCEN_NO_NAME) return identity;
  const char *kind =
      hcen_ghc_closure_type_name(hcen_ghc_info_table(identity)->type);
  bool is_frame =
      kind && (strncmp(kind, "RET_", 4) == 0 || strstr(kind, "_FRAME"));
  return is_frame ? (uintptr_t)&stg_STACK_info : identity;
}

/* A record's fields speak for it, and a library's nodes say nothing, whichever
 * line made them. */
bool hcen_ghc_is_holder(void *context, uint64_t identity) {
  if (is_label(identity) || identity >= HCEN_NO_NAME) return true;
  const StgInfoTable *table = hcen_ghc_info_table(identity);
  const char *constructor = hcen_ghc_constructor_name(table);
  if (constructor) {
    return hcen_ghc_is_users_constructor(constructor) &&
           !hcen_ghc_known_fields(context, table);
  }
  hcen_ghc_ipe entry;
  hcen_ghc_place place;
  return hcen_ghc_find_ipe(identity, &entry) == HCEN_FOUND &&
         hcen_ghc_find_place(&entry, &place) && place.is_users;
}

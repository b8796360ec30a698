/* Which identities make up a chain, and the names of those with no table. */
#include <string.h>

#include "adapters/ghc/holders.h"
#include "adapters/ghc/holders_walk.h"
#include "adapters/ghc/ipe.h"

/* The address of an entry is its identity. */
static const struct {
  const char *name;
  const char *kind;
} LABELS[HCEN_GHC_LABEL_COUNT] = {
    [HCEN_GHC_THREAD] = {"thread", "ROOT"},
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
  return true;
}

static bool starts_with(const char *text, const char *start) {
  return strncmp(text, start, strlen(start)) == 0;
}

/* A constructor's name starts with its unit: "main" for a program's own
 * modules, and ending in "-inplace" for the packages of a Cabal project. */
static bool is_users_constructor(const StgInfoTable *table) {
  if (table->type < CONSTR || table->type > CONSTR_NOCAF) return false;
  const char *name = GET_CON_DESC(itbl_to_con_itbl(table));
  return starts_with(name, "main:") || strstr(name, "-inplace");
}

bool hcen_ghc_is_holder(void *context, uint64_t identity) {
  (void)context;
  if (is_label(identity)) return true;
  hcen_ghc_ipe entry;
  /* Some builds of GHC have a map for their own libraries. */
  bool in_users_source = hcen_ghc_find_ipe(identity, &entry) == HCEN_FOUND &&
                         strpbrk(entry.span, "123456789") &&
                         !starts_with(entry.module, "GHC.");
  return in_users_source || is_users_constructor(hcen_ghc_info_table(identity));
}

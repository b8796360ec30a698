/* Which identities make up a chain, and the names of those with no table. */
#include <string.h>

#include "adapters/ghc/holders/holders.h"
#include "adapters/ghc/holders/holders_walk.h"
#include "adapters/ghc/provenance/ipe.h"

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
  return true;
}

static bool starts_with(const char *text, const char *start) {
  return strncmp(text, start, strlen(start)) == 0;
}

/* Without a map, a program's own constructors are still told by their unit. */
static bool is_users_constructor(const StgInfoTable *table) {
  if (table->type < CONSTR || table->type > CONSTR_NOCAF) return false;
  return starts_with(GET_CON_DESC(itbl_to_con_itbl(table)), "main:");
}

/* Some builds of GHC have a map for their own libraries. */
static bool is_in_users_source(const hcen_ghc_ipe *entry) {
  return strpbrk(entry->span, "123456789") &&
         !starts_with(entry->module, "GHC.");
}

bool hcen_ghc_is_holder(void *context, uint64_t identity) {
  (void)context;
  if (is_label(identity)) return true;
  hcen_ghc_ipe entry;
  bool found = hcen_ghc_find_ipe(identity, &entry) == HCEN_FOUND;
  return (found && is_in_users_source(&entry)) ||
         is_users_constructor(hcen_ghc_info_table(identity));
}

/* A span in another module's file is that of inlined code. */
static bool is_in_own_file(const hcen_ghc_ipe *entry) {
  const char *dot = strrchr(entry->module, '.');
  const char *stem = dot ? dot + 1 : entry->module;
  return strcmp(stem, "Main") == 0 || strstr(entry->file, stem) ||
         strstr(entry->span, stem);
}

/* The map has no span for many return addresses. They lie in the code of their
 * function, after its entry and its earlier return addresses, so the nearest of
 * those that has a span stands in. */
uint64_t hcen_ghc_locate_code(uint64_t code) {
  enum { FARTHEST_BYTES = 4096 };
  hcen_ghc_ipe entry;
  if (hcen_ghc_find_ipe(code, &entry) != HCEN_FOUND) return 0;
  uint64_t inlined = 0;
  for (uint64_t at = code; code - at < FARTHEST_BYTES; at -= sizeof(StgWord)) {
    if (hcen_ghc_find_ipe(at, &entry) != HCEN_FOUND) continue;
    unsigned type = hcen_ghc_info_table(at)->type;
    bool is_return = type == RET_SMALL || type == RET_BIG;
    if ((is_return || type == FUN_STATIC) && is_in_users_source(&entry)) {
      if (is_in_own_file(&entry)) return at;
      if (!inlined) inlined = at;
    }
    if (!is_return) break;
  }
  return inlined;
}

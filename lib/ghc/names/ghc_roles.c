/* What GHC's closures are to an analysis. */
#include <fnmatch.h>
#include <string.h>

#include "heapcensus/ghc_names.h"

const char *hcen_ghc_role(const char *kind) {
  static const struct {
    const char *pattern, *role;
  } roles[] = {{"THUNK_STATIC", "variable"},
               {"THUNK*", "suspension"},
               {"AP", "suspension"},
               {"CONSTR_0_?", "leaf"},
               {"ARR_WORDS", "leaf"},
               {"ghc-prim:GHC.Types.[CDFIW]#", "leaf"},
               {"STACK", "frame"},
               {"RET_*", "frame"},
               {"*_FRAME", "frame"},
               {"FUN_STATIC", "frame"},
               {"THREAD", "frame"},
               {"ROOT", "root"},
               {"TSO", "thread"},
               {"MUT_VAR*", "cell"},
               {"MVAR*", "cell"},
               {"TVAR*", "cell"},
               {"PROFILING_HEADER", "overhead"},
               {NULL, NULL}};
  size_t at = 0;
  while (roles[at].pattern && fnmatch(roles[at].pattern, kind, 0) != 0) at++;
  return roles[at].role;
}

bool hcen_ghc_owns_native_memory(const char *name) {
  return strstr(name, "PlainForeignPtr") || strstr(name, "C_FINALIZER_LIST");
}

bool hcen_ghc_is_spine(const char *name) {
  static const char *const patterns[] = {"*:GHC.Types.:",
                                         "*:Data.Map.Internal.*",
                                         "*:Data.Set.Internal.*",
                                         "*:Data.Int[MS][ae][pt].Internal.*",
                                         "*:Data.Sequence.Internal.*",
                                         "*:Data.HashMap.Internal.*"};
  for (size_t i = 0; i < sizeof patterns / sizeof *patterns; i++) {
    if (fnmatch(patterns[i], name, 0) == 0) return true;
  }
  return false;
}

/* The further entry points of a library that `heapcensus ghc -shared` builds.
 * The linker cannot wrap its host's calls, so these hide the runtime's own. */
#include <dlfcn.h>
#include <stdlib.h>

#include "adapters/ghc/attach/attach.h"

void __wrap_hs_init(int *argc, char ***argv);
void __wrap_hs_init_with_rtsopts(int *argc, char ***argv);

void hs_init(int *argc, char ***argv) { __wrap_hs_init(argc, argv); }

void hs_init_with_rtsopts(int *argc, char ***argv) {
  __wrap_hs_init_with_rtsopts(argc, argv);
}

int hs_main(int argc, char **argv, StgClosure *main_closure,
            RtsConfig rts_config) {
  hcen_ghc_main_fn real_main = (hcen_ghc_main_fn)dlsym(RTLD_NEXT, "hs_main");
  exit(hcen_ghc_main(real_main, argc, argv, main_closure, rts_config));
}

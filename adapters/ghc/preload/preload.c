/* The entry points of the library that `heapcensus run` preloads into a
 * -dynamic program, where they hide the runtime's own. */
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

#include "adapters/ghc/attach/attach.h"
#include "adapters/ghc/provenance/ipe.h"

/* Rts.h declares this only on some versions, and with differing types. */
void hcen_ghc_register_map(void *entries) __asm__("registerInfoProvList");

/* `heapcensus run` puts this library first in the list. */
__attribute__((constructor)) static void hide_from_children(void) {
  const char *list = getenv("LD_PRELOAD");
  const char *separator = list ? strchr(list, ':') : NULL;
  if (separator) {
    setenv("LD_PRELOAD", separator + 1, 1);
  } else {
    unsetenv("LD_PRELOAD");
  }
}

int hs_main(int argc, char **argv, StgClosure *main_closure,
            RtsConfig rts_config) {
  hcen_ghc_main_fn real_main = (hcen_ghc_main_fn)dlsym(RTLD_NEXT, "hs_main");
  exit(hcen_ghc_main(real_main, argc, argv, main_closure, rts_config));
}

void hcen_ghc_register_map(void *entries) {
  void (*real)(void *) =
      (void (*)(void *))dlsym(RTLD_NEXT, "registerInfoProvList");
  hcen_ghc_note_map();
  real(entries);
}

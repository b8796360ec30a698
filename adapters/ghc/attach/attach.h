/* Getting into a stock runtime, by the linker's --wrap or by preloading. */
#ifndef HCEN_GHC_ATTACH_H
#define HCEN_GHC_ATTACH_H

#include "adapters/ghc/runtime.h"

typedef int (*hcen_ghc_main_fn)(int argc, char **argv, StgClosure *program,
                                RtsConfig config);

/* Stands in for hs_main. With nothing to record it only calls `real_main`. */
int hcen_ghc_main(hcen_ghc_main_fn real_main, int argc, char **argv,
                  StgClosure *program, RtsConfig config);

#endif

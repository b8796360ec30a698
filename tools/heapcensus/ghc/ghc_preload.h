/* Attaching to a Haskell program that was built with -dynamic, and without the
 * adapter. */
#ifndef HCEN_TOOL_GHC_PRELOAD_H
#define HCEN_TOOL_GHC_PRELOAD_H

#include "tools/heapcensus/ghc/ghc_adapter.h"

typedef struct ghc_preload {
  ghc_adapter adapter;
  int library; /* A descriptor, or -1. */
} ghc_preload;

/* Sets LD_PRELOAD if `program` is such a one, and does nothing for any other.
 * False, having said why, if its runtime does not suit the GHC at hand. End the
 * preload in either case, once the program has started. */
bool begin_preload(ghc_preload *preload, const char *program);
void end_preload(ghc_preload *preload);

#endif

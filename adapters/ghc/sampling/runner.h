/* What one thread of the system is doing, for the samples taken on it. */
#ifndef HCEN_GHC_RUNNER_H
#define HCEN_GHC_RUNNER_H

#include <stdatomic.h>

#include "adapters/ghc/runtime.h"

typedef struct hcen_ghc_runner {
  /* Not NULL while it runs compiled Haskell code, or C that this has called
   * unsafely. It then holds that capability. */
  StgRegTable *volatile registers;
  const StgWord *volatile c_haskell; /* As in a hcen_ghc_context. */
  volatile bool in_foreign_call;
  volatile unsigned aside; /* If not zero, one of stack.h's places. */
  /* Samples of the present foreign call, whose stack may move until it ends. */
  _Atomic uint64_t foreign_ticks;
} hcen_ghc_runner;

/* A signal handler must not make the loader allocate it. */
extern _Thread_local hcen_ghc_runner hcen_ghc_this_runner
    __attribute__((tls_model("initial-exec")));

#endif

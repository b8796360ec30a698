/* Compiling the installed sources of the GHC adapter with the user's own GHC.
 * The result is kept in the user's cache. Each call prints why it failed. */
#ifndef HCEN_TOOL_GHC_ADAPTER_H
#define HCEN_TOOL_GHC_ADAPTER_H

#include <limits.h>

#include "tools/heapcensus/launch/process.h"

typedef struct ghc_compiler {
  const char *program;
  char version[32]; /* Such as "9.6.6". */
  int series;       /* Such as 906. */
} ghc_compiler;

bool identify_ghc(ghc_compiler *ghc, const char *program);

typedef enum adapter_way {
  ADAPTER_PLAIN,
  ADAPTER_PROFILED,
  ADAPTER_PRELOADED
} adapter_way;

typedef struct ghc_adapter {
  /* What to link, or for ADAPTER_PRELOADED the one shared library. */
  word_list files;
  char temporary[PATH_MAX]; /* Their folder, if it could not be cached. */
} ghc_adapter;

/* Release the adapter whether or not this succeeds. */
bool prepare_adapter(ghc_adapter *adapter, const ghc_compiler *ghc,
                     adapter_way way);
void release_adapter(ghc_adapter *adapter);

#endif

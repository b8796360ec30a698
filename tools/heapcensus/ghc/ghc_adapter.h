/* Compiling the installed sources of the GHC adapter with the user's own GHC.
 * The result is kept in the user's cache. Each call prints why it failed. */
#ifndef HCEN_TOOL_GHC_ADAPTER_H
#define HCEN_TOOL_GHC_ADAPTER_H

#include "tools/heapcensus/ghc/ghc_cache.h"

typedef enum adapter_way {
  ADAPTER_PLAIN,
  ADAPTER_PROFILED,
  ADAPTER_PRELOADED
} adapter_way;

typedef struct ghc_adapter {
  /* What to link, or for ADAPTER_PRELOADED the one shared library. */
  word_list files;
  cache_entry entry;
} ghc_adapter;

/* Release the adapter whether or not this succeeds. */
bool prepare_adapter(ghc_adapter *adapter, const ghc_compiler *ghc,
                     adapter_way way);
void release_adapter(ghc_adapter *adapter);

/* The further object that a shared library needs, to stand in for hs_init. */
#define LIBRARY_ENTRIES_OBJECT "library.o"

#endif

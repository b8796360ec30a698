/* Building the installed Core plugin with the user's own GHC, and loading it.
 */
#ifndef HCEN_TOOL_GHC_PLUGIN_H
#define HCEN_TOOL_GHC_PLUGIN_H

#include "tools/heapcensus/ghc/ghc_cache.h"

/* Adds the flags that load it, or else says that there will be fewer names.
 * Release `entry` once GHC has ended. */
void add_plugin_flags(word_list *line, const ghc_compiler *ghc,
                      cache_entry *entry);

/* An older GHC loads a plugin only as a package, which it then wants in the
 * program's own way and cannot use with an external interpreter. */
static inline bool loads_plugins_as_packages(const ghc_compiler *ghc) {
  return ghc->series < 906;
}

#endif

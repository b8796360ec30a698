/* Folders of what was built with the user's own GHC, in the user's cache. */
#ifndef HCEN_TOOL_GHC_CACHE_H
#define HCEN_TOOL_GHC_CACHE_H

#include <limits.h>

#include "tools/heapcensus/ghc/ghc_compiler.h"

typedef struct cache_entry {
  char folder[PATH_MAX];
  bool is_temporary; /* It could not be cached. */
} cache_entry;

typedef struct cache_recipe {
  const ghc_compiler *ghc;
  const char *kind;        /* A word for the entry's name. */
  const word_list *inputs; /* The files that it is made from. */
  bool (*build)(const struct cache_recipe *recipe, const char *folder);
  /* Lists the files that a whole entry has. */
  void (*list)(const struct cache_recipe *recipe, const char *folder,
               word_list *files);
  const void *context;
} cache_recipe;

/* Release the entry whether or not this succeeds. */
bool fetch_or_build(cache_entry *entry, const cache_recipe *recipe);
void release_entry(cache_entry *entry);

/* Makes heapcensus's cache if need be, and gives its path. Prints nothing. */
bool make_cache(char cache[PATH_MAX]);

/* Adds the files under an installed folder that have the suffix, in order. */
bool list_installed(word_list *files, const char *folder, const char *suffix);

#endif

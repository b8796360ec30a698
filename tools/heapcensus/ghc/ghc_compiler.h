/* The user's own GHC. Each call prints why it failed. */
#ifndef HCEN_TOOL_GHC_COMPILER_H
#define HCEN_TOOL_GHC_COMPILER_H

#include <limits.h>
#include <stdint.h>

#include "tools/heapcensus/launch/process.h"

typedef struct ghc_compiler {
  const char *program;
  char version[32];       /* Such as "9.6.6". */
  int series;             /* Such as 906. */
  bool is_dynamic;        /* It can load a shared library. */
  uint64_t settings_hash; /* Tells two installations apart. */
} ghc_compiler;

bool identify_ghc(ghc_compiler *ghc, const char *program);

/* Runs it quietly, on its own packages alone, and frees `arguments`. Returns as
 * start_program does. */
pid_t start_ghc(const ghc_compiler *ghc, word_list *arguments);

bool succeeds(pid_t job);

/* Finds a tool such as "ghc-pkg" beside the compiler. Prints nothing. */
bool find_beside_ghc(const char *program, const char *tool,
                     char path[PATH_MAX]);

/* False if it does not fit. */
bool format_path(char path[PATH_MAX], const char *folder, const char *name);

/* Makes or replaces a file. */
bool write_text(const char *folder, const char *name, hcen_buffer *text);

#endif

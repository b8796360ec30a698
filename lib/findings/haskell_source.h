/* Lines that GHC's provenance cannot give, found by reading the source: all
 * IORefs share one info table, and an inlined function has none. This goes by
 * words and indentation, not by a parse, so each answer is a good guess. Lines
 * count from 1, and 0 means that none was found. */
#ifndef HCEN_FINDINGS_HASKELL_SOURCE_H
#define HCEN_FINDINGS_HASKELL_SOURCE_H

#include "lib/findings/source_files.h"

/* A name inside a line of a source file. */
typedef struct hcen_word {
  const char *text;
  size_t length;
} hcen_word;

bool hcen_is_haskell(const hcen_source_file *file);

/* The first word of a line: what it binds or defines. */
hcen_word hcen_haskell_bound_name(const hcen_source_file *file, uint64_t line);

/* The first line of the top-level equation that `line` is in. */
uint64_t hcen_haskell_enclosing(const hcen_source_file *file, uint64_t line);

/* Where another function of the file is defined that `line` uses: the first
 * from `column` on, or else the nearest before it. */
uint64_t hcen_haskell_callee(const hcen_source_file *file, uint64_t line,
                             uint64_t column);

/* `cell` is "IORef", "MVar" or "TVar", and covers what is built of those. */

/* Where a cell is made that `line` names. */
uint64_t hcen_haskell_cell_named(const hcen_source_file *file, uint64_t line,
                                 const char *cell);

/* The next line after `after` that makes a cell, in the equation that `line`
 * is in, or anywhere if `line` is 0. */
uint64_t hcen_haskell_cell_nearby(const hcen_source_file *file, uint64_t line,
                                  const char *cell, uint64_t after);

/* The next line after `after` that writes to the cell made on `line`, or to
 * any cell if `line` is 0. */
uint64_t hcen_haskell_cell_write(const hcen_source_file *file, uint64_t line,
                                 uint64_t after);

/* Where the equation that `line` is in uses a loop that needs stack for each
 * element, such as mapM; anywhere if `line` is 0. */
uint64_t hcen_haskell_deep_loop(const hcen_source_file *file, uint64_t line);

/* Where the thread is started that runs `line`. */
uint64_t hcen_haskell_fork(const hcen_source_file *file, uint64_t line);

#endif

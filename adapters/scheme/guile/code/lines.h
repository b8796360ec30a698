/* The line table that Guile's assembler writes: one DWARF 2 sequence. */
#ifndef HCEN_GUILE_LINES_H
#define HCEN_GUILE_LINES_H

#include "adapters/scheme/guile/code/bytes.h"

typedef struct hcen_line_row {
  hcen_bytes rest;
  uint32_t offset, file, line, column;
} hcen_line_row;

/* Zero all but `section`. A lookup leaves rows to start the next from. */
typedef struct hcen_line_table {
  hcen_bytes section;
  hcen_line_row *bookmarks;
  size_t count, capacity;
} hcen_line_table;

/* For an offset in the compiled file. The line is zero if there is none. */
hcen_line_row hcen_line_table_find(hcen_line_table *table, size_t offset);

/* Files count from one. NULL if there is no such file. */
const char *hcen_line_table_file(const hcen_line_table *table, uint32_t file);

/* The file that was compiled, as against those that its macros came from. */
const char *hcen_line_table_own_file(const hcen_line_table *table);

#endif

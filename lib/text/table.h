/* Aligned tables. Zero one, add its columns, then its cells row by row, and
 * print it. Cells are escaped; a column with only empty cells is left out. */
#ifndef HCEN_TEXT_TABLE_H
#define HCEN_TEXT_TABLE_H

#include "lib/base/buffer.h"
#include "lib/text/terminal.h"

enum { HCEN_MAX_TABLE_COLUMNS = 40 };

typedef enum hcen_alignment { HCEN_LEFT, HCEN_RIGHT } hcen_alignment;

typedef struct hcen_table_column {
  hcen_alignment alignment;
  size_t width;
  bool used;
} hcen_table_column;

typedef struct hcen_table {
  bool keeps_whole_cells; /* However narrow the terminal. */
  hcen_table_column columns[HCEN_MAX_TABLE_COLUMNS];
  size_t column_count;
  size_t cell_count;
  /* Titles and then cells, each a byte of style and a C string. */
  hcen_buffer text;
} hcen_table;

/* If every title is empty there is no heading. */
void hcen_table_add_column(hcen_table *table, const char *title,
                           hcen_alignment alignment);

/* NULL is an empty cell. */
void hcen_table_add_cell(hcen_table *table, hcen_style style, const char *text);

/* Takes the text that was built in a buffer, and leaves that empty. */
void hcen_table_take_cell(hcen_table *table, hcen_style style,
                          hcen_buffer *text);

/* Prints the table and frees it. On a narrow terminal the widest columns of
 * text lose their middles. False, with nothing printed, if memory ran out. */
bool hcen_table_finish(hcen_table *table, FILE *out);

#endif

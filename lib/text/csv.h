/* Cells of CSV, as in RFC 4180. */
#ifndef HCEN_TEXT_CSV_H
#define HCEN_TEXT_CSV_H

#include "lib/base/buffer.h"

/* Appends one cell of text, escaped as for a terminal and quoted if need be.
 * Text that a spreadsheet would run as a formula gets an apostrophe in front;
 * so does text that starts with one, to keep different names different. */
void hcen_append_csv_cell(hcen_buffer *out, const char *text);

#endif

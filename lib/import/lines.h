/* The lines of a text file, whatever its line ends. */
#ifndef HCEN_IMPORT_LINES_H
#define HCEN_IMPORT_LINES_H

#include "lib/import/importer.h"

enum { HCEN_MAX_LINE = 16 << 20 };

typedef struct hcen_slice {
  const char *at;
  size_t length;
} hcen_slice;

/* Zeroed for each pass. */
typedef struct hcen_lines {
  char separator;    /* '\n', or '\r' where that alone ends the lines. */
  bool unterminated; /* The last line given had no line end. */
} hcen_lines;

/* Gives the next line, valid until the stream moves, and counts it as the
 * import's place. False at the end and on failure. */
bool hcen_next_line(hcen_import *import, hcen_lines *lines, hcen_slice *line);

/* For telling formats apart: takes the next line that is not blank from the
 * first bytes of a file, trimmed. It is empty at their end. */
hcen_slice hcen_sniff_line(hcen_slice *text);

hcen_slice hcen_trim(hcen_slice text);

/* Removes `prefix` if `text` starts with it. */
bool hcen_take_prefix(hcen_slice *text, const char *prefix);

/* Splits at the last run of blanks before the end. False if there is none. */
bool hcen_split_last_word(hcen_slice line, hcen_slice *start, hcen_slice *word);

#endif

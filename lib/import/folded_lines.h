/* The syntax of folded stacks: "main;parse;lex 42", or with a count from
 * before and one from after, as difffolded.pl writes them. */
#ifndef HCEN_IMPORT_FOLDED_LINES_H
#define HCEN_IMPORT_FOLDED_LINES_H

#include "lib/import/lines.h"

/* A blank line or a comment. */
bool hcen_folded_is_filler(hcen_slice line);

/* Takes the last word off `line`, if it is a count and something is before it.
 */
bool hcen_folded_take_count(hcen_slice *line, hcen_slice *count);

/* Takes the outermost frame off `stack`. False when none is left. */
bool hcen_folded_take_frame(hcen_slice *stack, hcen_slice *frame);

#endif

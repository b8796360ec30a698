/* Having an interpreter load its adapter before an unchanged script. */
#ifndef HCEN_TOOL_INTERPRETERS_H
#define HCEN_TOOL_INTERPRETERS_H

#include "tools/heapcensus/launch/process.h"

/* Sets the one variable through which the interpreter of `words[0]` loads an
 * adapter. A program that is no interpreter or script of ours, such as make,
 * may start any of them, and gets the variables of all. Fills `line` with what
 * to run. False if memory ran out. */
bool prepare_interpreters(char *const *words, word_list *line);

/* Whether the program is such an interpreter or script. */
bool is_interpreted(const char *program);

#endif

/* The profiles of a run: one for each process, in one folder. */
#ifndef HCEN_TOOL_RUN_FILES_H
#define HCEN_TOOL_RUN_FILES_H

#include "tools/heapcensus/launch/process.h"

/* clang-format off */
#define ALONE_FLAG \
  {"alone", FLAG_SWITCH, NULL, \
   "leave out the other processes of each file's run", 0}
/* clang-format on */

/* Adds the profiles of the run with this id that lie beside `path`, and whose
 * recording is not yet in the list. Of a rotated set it adds the latest part.
 */
void add_files_of_run(word_list *files, const char *path, const char *run);

/* Does that for the run of each file, and leaves out the parts that a later
 * one in the list will be read with. */
void add_other_processes(word_list *files);

/* Whether a recorder holds the file. */
bool is_being_recorded(const char *path);

#endif

/* The source files that a profile names, each read once. A profile can name any
 * file, and what is quoted may be passed on in a report. */
#ifndef HCEN_FINDINGS_SOURCE_FILES_H
#define HCEN_FINDINGS_SOURCE_FILES_H

#include "heapcensus/read.h"

/* Zero it and set the places to look in, any of which may be NULL. */
typedef struct hcen_source_files {
  const char *given_folder;
  const char *run_folder;
  const char *job; /* The program, perhaps with arguments. */
  const char *profile_path;
  const char *changed; /* A file that was found, and is not as recorded. */
  struct hcen_source_file *files;
} hcen_source_files;

void hcen_source_files_free(hcen_source_files *sources);

/* Sets `text` to a copy of the line of an identity that has one, for free(), or
 * to NULL if it is not at hand or may not be quoted. False without memory. */
bool hcen_quote_line(hcen_source_files *sources, const hcen_identity *identity,
                     char **text);

#endif

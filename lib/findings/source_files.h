/* The source files that a profile names, each read once. */
#ifndef HCEN_FINDINGS_SOURCE_FILES_H
#define HCEN_FINDINGS_SOURCE_FILES_H

#include <stddef.h>
#include <stdint.h>

#include "lib/base/buffer.h"

typedef struct hcen_source_file {
  struct hcen_source_file *next;
  const char *name; /* As the profile has it. */
  hcen_buffer text;
  const char **lines;
  size_t line_count; /* Zero if the file is not at hand. */
  size_t line_capacity;
} hcen_source_file;

/* Zero it and set the places to look in, any of which may be NULL. */
typedef struct hcen_source_files {
  const char *given_folder;
  const char *run_folder;
  const char *job; /* The program and its arguments. */
  const char *profile_path;
  hcen_source_file *files;
} hcen_source_files;

void hcen_source_files_free(hcen_source_files *sources);

/* `name` must outlive `sources`. Returns NULL without memory. */
const hcen_source_file *hcen_source_file_named(hcen_source_files *sources,
                                               const char *name);

/* The text of a line, counted from 1, without its ending; "" if there is no
 * such line. */
const char *hcen_source_line(const hcen_source_file *file, uint64_t line);

#endif

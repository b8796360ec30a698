/* The source files that the program was loaded from. All that they return lasts
 * as long as the process. */
#ifndef HCEN_GUILE_FILES_H
#define HCEN_GUILE_FILES_H

#include <libguile.h>
#include <sys/stat.h>

#include "adapters/scheme/guile/code/forms.h"

typedef enum hcen_guile_origin {
  HCEN_GUILE_USER,
  HCEN_GUILE_LIBRARY, /* In one of Guile's site folders. */
  HCEN_GUILE_RUNTIME
} hcen_guile_origin;

const char *hcen_guile_origin_name(hcen_guile_origin origin);

typedef struct hcen_guile_file {
  struct hcen_guile_file *next;
  hcen_guile_origin origin;
  bool was_loaded; /* We saw Guile load it, and it was then as in `status`. */
  bool is_changed; /* It may no longer be the text of the running code. */
  bool is_compiled;
  bool was_read;
  struct stat status;
  hcen_forms forms;
  char path[];
} hcen_guile_file;

bool hcen_guile_is_later(struct timespec time, struct timespec other);

void hcen_guile_files_start(void);

/* The file that Guile calls `name`. NULL for NULL, or with no memory. */
hcen_guile_file *hcen_guile_file_named(const char *name);

/* Says that Guile is loading the file at `path` now. May give NULL. */
hcen_guile_file *hcen_guile_file_is_loading(const char *path);

/* The oldest that is known. The rest follow by `next`. */
hcen_guile_file *hcen_guile_first_file(void);

/* The text that the running code came from. NULL for Guile's own files, and if
 * it has changed or cannot be read. */
const hcen_forms *hcen_guile_forms(hcen_guile_file *file);

/* The provenance `source_hash`, where the core could not tell it; else NULL. */
const char *hcen_guile_source_hash(const hcen_guile_file *file);

#endif

/* A first look through folded stacks. */
#ifndef HCEN_IMPORT_FOLDED_SURVEY_H
#define HCEN_IMPORT_FOLDED_SURVEY_H

#include "lib/import/importer.h"

/* What only the whole file can tell. */
typedef struct hcen_folded_form {
  bool has_two_counts;
  uint64_t scale;  /* The power of ten that makes every count whole... */
  bool is_rounded; /* ...unless their sum would then be too large. */
} hcen_folded_form;

/* Reads the file through and goes back to its start. It fails the import if the
 * stacks pass a limit, before anything has been built from them. */
hcen_folded_form hcen_survey_folded(hcen_import *import);

#endif

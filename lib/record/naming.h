/* The names of a run's files; docs/options.md lists them. */
#ifndef HCEN_RECORD_NAMING_H
#define HCEN_RECORD_NAMING_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#include "heapcensus/common.h"

enum { HCEN_FILE_PATH_SIZE = 4096 };

/* Replaces %p, %c and %%. False if the result does not fit. */
bool hcen_expand_pattern(const char *pattern, char path[HCEN_FILE_PATH_SIZE]);

/* For DIR/STEM.census, gives DIR/STEM.INFIX.census. False, with errno set, if
 * that does not fit. */
bool hcen_name_beside(const char *path, const char *infix,
                      char beside[HCEN_FILE_PATH_SIZE]);

/* Opens a file for appending, at a descriptor above the standard streams. */
int hcen_open_for_appending(const char *path, int flags, mode_t mode);

/* Creates the file of that name, or else that of INFIX-2, INFIX-3 and so on.
 * Returns its descriptor, or -1 with errno set. */
int hcen_create_beside(const char *path, const char *infix, mode_t mode,
                       char beside[HCEN_FILE_PATH_SIZE]);

/* Renames a file to STEM.old-TIME.census, by the time of its last change, and
 * replaces nothing. */
hcen_status hcen_move_aside(const char *path, hcen_error *error);

#endif

/* Telling our own output from the files that it must not replace. */
#ifndef HCEN_TOOL_FILE_KINDS_H
#define HCEN_TOOL_FILE_KINDS_H

#include <stdbool.h>

/* `kind` is "report", or the name of an exporter. */
bool is_file_of_kind(const char *path, const char *kind);

#endif

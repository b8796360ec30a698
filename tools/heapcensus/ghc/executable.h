/* Looking inside a program before running it. Nothing here prints. */
#ifndef HCEN_TOOL_EXECUTABLE_H
#define HCEN_TOOL_EXECUTABLE_H

#include <stdbool.h>
#include <stddef.h>

typedef struct executable {
  const char *bytes;
  size_t size;
} executable;

/* Finds a program as a shell would. `path` takes PATH_MAX bytes. */
bool find_on_path(const char *program, char *path);

bool open_executable(executable *file, const char *program);
void close_executable(executable *file);

/* The name of a shared library that the program needs and that starts with
 * `prefix`. NULL if there is none, or if this is no native ELF file. */
const char *find_needed_library(const executable *file, const char *prefix);

#endif

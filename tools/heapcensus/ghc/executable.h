/* Looking inside a program before running it. Nothing here prints. */
#ifndef HCEN_TOOL_EXECUTABLE_H
#define HCEN_TOOL_EXECUTABLE_H

#include <stdbool.h>

typedef struct executable {
  struct Elf *elf;
  int descriptor;
} executable;

/* Finds a program as a shell would. `path` takes PATH_MAX bytes. */
bool find_on_path(const char *program, char *path);

/* False if there is no such program, or if it is not an ELF file. */
bool open_executable(executable *file, const char *program);
void close_executable(executable *file);

/* The name of a shared library that the program needs and that starts with
 * `prefix`, or NULL. It lasts until the file is closed. */
const char *find_needed_library(const executable *file, const char *prefix);

bool contains_text(const executable *file, const char *text);

#endif

/* Names -hi bands that have no provenance, from the program that made them. */
#ifndef HCEN_GHC_IMPORT_EXECUTABLE_H
#define HCEN_GHC_IMPORT_EXECUTABLE_H

#include "lib/ghc/import/program.h"
#include "lib/import/importer.h"

/* Warns if the program does not seem to be the one that was profiled. */
void hcen_name_from_executable(hcen_import *import,
                               const hcen_program *program);

#endif

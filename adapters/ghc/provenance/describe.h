/* The provenance of info tables. */
#ifndef HCEN_GHC_DESCRIBE_H
#define HCEN_GHC_DESCRIBE_H

#include "adapters/ghc/provenance/elf_symbols.h"
#include "heapcensus/record.h"

/* The bucket that holds the extra header words of a -prof build. */

#define HCEN_GHC_PROFILING_HEADERS UINT64_MAX

/* The domain of info pointers, for the monitor. */
hcen_domain_config hcen_ghc_info_table_domain(void);

/* NULL if the program's file cannot be read. */
const hcen_symbols *hcen_ghc_program_symbols(void);

/* Sets the file, line and columns from text such as "Main.hs:3:1-9". */
void hcen_ghc_set_location(hcen_provenance *out, const char *location);

/* Frees what describing has cached. */
void hcen_ghc_close_symbols(void);

#endif

/* The provenance of info tables. */
#ifndef HCEN_GHC_DESCRIBE_H
#define HCEN_GHC_DESCRIBE_H

#include "heapcensus/record.h"

/* The bucket that holds the extra header words of a -prof build. */

#define HCEN_GHC_PROFILING_HEADERS UINT64_MAX

/* Declares the domain of info pointers. NULL on failure. */
hcen_domain *hcen_ghc_declare_info_tables(hcen_recorder *recorder);

/* Sets the file, line and columns from text such as "Main.hs:3:1-9". */
void hcen_ghc_set_location(hcen_provenance *out, const char *location);

/* Frees what describing has cached. */
void hcen_ghc_close_symbols(void);

#endif

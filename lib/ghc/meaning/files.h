/* What generic code asks about the files that GHC writes itself. */
#ifndef HCEN_GHC_FILES_H
#define HCEN_GHC_FILES_H

#include <stddef.h>

/* "GHC" for one of its formats, or else NULL. */
const char *hcen_ghc_runtime_of_format(const char *format);

/* What a file of GHC's that we do not read is, and what to give instead, from
 * its first line; or NULL. */
const char *hcen_ghc_advice_on_file(const char *line, size_t length);

/* A band's name without the number that is its build's own: "(367)render". */
const char *hcen_ghc_skip_serial_number(const char *name);

#endif

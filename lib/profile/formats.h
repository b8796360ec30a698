/* Telling a file's format from its first bytes. */
#ifndef HCEN_PROFILE_FORMATS_H
#define HCEN_PROFILE_FORMATS_H

#include "lib/import/importer.h"

/* Gives NULL for a census, and for a file that we do not read, which fails the
 * import with the best advice that we have. */
const hcen_importer *hcen_choose_importer(hcen_import *import);

#endif

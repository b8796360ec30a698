/* A copying collector keeps as much memory free as it uses. A clone needs none
 * of that, and left out of it, those pages are neither copied in the page
 * tables nor write-protected in the program. */
#ifndef HCEN_GHC_FREE_SPACE_H
#define HCEN_GHC_FREE_SPACE_H

#include <stdbool.h>

/* Within one collection, and with the recorder locked, which holds up any fork
 * of the program's own: first true, then false. */
void hcen_ghc_keep_free_space_from_clones(void *context, bool keep);

#endif

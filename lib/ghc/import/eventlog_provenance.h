/* An eventlog's info-table provenance. GHC writes its whole map, of which a
 * profile uses little, so entries wait in scratch until the end shows which. */
#ifndef HCEN_GHC_IMPORT_EVENTLOG_PROVENANCE_H
#define HCEN_GHC_IMPORT_EVENTLOG_PROVENANCE_H

#include "lib/ghc/import/eventlog_scanner.h"
#include "lib/import/scratch.h"

/* Takes event 169. */
void hcen_log_provenance_read(hcen_import *import, hcen_scratch *entries,
                              hcen_cursor *body);

/* Describes the info tables in the catalog, and settles every lookup. */
void hcen_log_provenance_apply(hcen_import *import,
                               const hcen_scratch *entries);

/* Sets the file, line and column fields that GHC's text of a span gives. */
void hcen_set_source_span(hcen_import *import, const hcen_identity *identity,
                          const char *text);

#endif

/* Cuts an eventlog into events, and finds its way again after damage. */
#ifndef HCEN_GHC_IMPORT_EVENTLOG_SCANNER_H
#define HCEN_GHC_IMPORT_EVENTLOG_SCANNER_H

#include "lib/base/cursor.h"
#include "lib/ghc/import/eventlog_format.h"
#include "lib/import/importer.h"

typedef struct hcen_log_event {
  unsigned type;
  uint64_t time_ns;
  hcen_cursor body; /* Valid until the next event. Fail it to report damage. */
} hcen_log_event;

typedef struct hcen_log_scanner {
  /* For each type: 0 if it is undeclared, or else its size with its header,
   * and flags. */
  uint32_t types[HCEN_LOG_END + 1];
  size_t event_size; /* Of the event last given, which is not yet skipped. */
} hcen_log_scanner;

typedef enum hcen_log_step {
  HCEN_LOG_STEP_EVENT,
  HCEN_LOG_STEP_DAMAGE,
  HCEN_LOG_STEP_CUT,
  HCEN_LOG_STEP_END
} hcen_log_step;

/* Gives EVENT if events follow the header. */
hcen_log_step hcen_log_read_header(hcen_import *import,
                                   hcen_log_scanner *scanner);

bool hcen_log_declares(const hcen_log_scanner *scanner, unsigned type);

/* Asks for the events of a type, unless its declared size is below `least`. */
void hcen_log_want(hcen_log_scanner *scanner, unsigned type, size_t least);

/* Goes to the next wanted event, or to whatever is in the way, and makes that
 * the import's place. DAMAGE still gives the event's type. */
hcen_log_step hcen_log_next(hcen_import *import, hcen_log_scanner *scanner,
                            hcen_log_event *event);

/* Leaves the present place for the next block, sample or definition that
 * sound events follow. False if the file has none. */
bool hcen_log_recover(hcen_import *import, hcen_log_scanner *scanner);

#endif

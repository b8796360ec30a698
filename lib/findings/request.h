/* What is asked of a profile. */
#ifndef HCEN_FINDINGS_REQUEST_H
#define HCEN_FINDINGS_REQUEST_H

#include "lib/profile/snapshot.h"

/* All zero asks about the whole run. */
typedef struct hcen_request {
  hcen_selection window; /* Only `from_ns`, `has_end` and `to_ns` count. */
  /* Names of suspects to set aside, with all that is under them. */
  const char *const *ignored;
  size_t ignored_count;
  const char *source_folder; /* Where to look first; may be NULL. */
} hcen_request;

#endif

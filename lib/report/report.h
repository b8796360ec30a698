/* One self-contained HTML page about a run, or about two and their difference.
 * docs/report.md describes it. */
#ifndef HCEN_REPORT_REPORT_H
#define HCEN_REPORT_REPORT_H

#include <stdio.h>

#include "lib/profile/profile.h"

typedef struct hcen_report_request {
  hcen_profile *profiles[2]; /* The second may be NULL. */
  const char *source_folder; /* Where else to look for lines to quote. */
} hcen_report_request;

/* Reads each profile several times. Errors of `out` are left for ferror. */
hcen_status hcen_write_report(FILE *out, const hcen_report_request *request,
                              hcen_error *error);

#endif

/* One self-contained HTML page about the processes of a run, or about two runs
 * and their difference. docs/report.md describes it.
 *
 * Begin it, add each profile, add the difference if that is wanted, and end it.
 * Profiles are read several times. Errors of `out` are left for ferror. */
#ifndef HCEN_REPORT_REPORT_H
#define HCEN_REPORT_REPORT_H

#include <stdio.h>

#include "lib/findings/request.h"

typedef struct hcen_report_request {
  hcen_request findings;
  const char *advice_on_lines; /* How to get source lines; may be NULL. */
  size_t profile_count;        /* How many share the page's room. */
} hcen_report_request;

void hcen_report_begin(FILE *out);
hcen_status hcen_report_add_profile(FILE *out, hcen_profile *profile,
                                    const hcen_report_request *request,
                                    hcen_error *error);
hcen_status hcen_report_add_difference(FILE *out,
                                       hcen_profile *const profiles[2],
                                       hcen_error *error);
void hcen_report_end(FILE *out);

#endif

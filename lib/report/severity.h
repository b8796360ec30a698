/* The order in which the processes of a run are shown. */
#ifndef HCEN_REPORT_SEVERITY_H
#define HCEN_REPORT_SEVERITY_H

#include "lib/findings/findings.h"

/* Higher is worse: a leak, the larger the worse; then what may hide one; then
 * what was seen not to leak; and last, what was over too soon to judge. Among
 * the last three the larger process is worse. */
double hcen_severity(const hcen_findings *findings);

#endif

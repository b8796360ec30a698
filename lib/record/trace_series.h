/* The series that a trace records beside "holders". Each is declared when it is
 * first needed, and is NULL on failure. */
#ifndef HCEN_RECORD_TRACE_SERIES_H
#define HCEN_RECORD_TRACE_SERIES_H

#include "heapcensus/record.h"

hcen_series *hcen_shared_series(hcen_recorder *recorder);
hcen_series *hcen_origins_series(hcen_domain *domain);

#endif

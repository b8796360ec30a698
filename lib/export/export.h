/* Writing a profile in another format. Each format is one file that defines
 * one hcen_exporter. */
#ifndef HCEN_EXPORT_EXPORT_H
#define HCEN_EXPORT_EXPORT_H

#include <stdio.h>

#include "lib/profile/profile.h"
#include "lib/profile/snapshot.h"

/* The parts of a selection that a format heeds. The command refuses others. */
enum {
  HCEN_EXPORT_SERIES = 1,
  HCEN_EXPORT_WINDOW = 2, /* from_ns, has_end, to_ns */
  HCEN_EXPORT_MOMENT = 4, /* at, at_ns */
  HCEN_EXPORT_VALUE = 8
};

typedef struct hcen_exporter {
  const char *name;
  bool binary; /* Not for a terminal. */
  unsigned heeds;
  /* Makes as many passes as it needs, with hcen_profile_read. `out` may be a
   * pipe; the caller checks it for errors and closes it. */
  hcen_status (*write)(hcen_profile *profile, const hcen_selection *selection,
                       FILE *out, hcen_error *error);
} hcen_exporter;

extern const hcen_exporter hcen_jsonl_exporter, hcen_csv_exporter,
    hcen_census_exporter, hcen_hp_exporter, hcen_eventlog_exporter,
    hcen_pprof_exporter, hcen_folded_exporter, hcen_prometheus_exporter;

#endif

#include "lib/base/error.h"
#include "lib/export/export.h"

static hcen_status write_pprof(hcen_profile *profile,
                               const hcen_selection *selection, FILE *out,
                               hcen_error *error) {
  (void)profile, (void)selection, (void)out;
  return hcen_fail(error, HCEN_ERROR_ARGUMENT, "pprof is not implemented");
}

const hcen_exporter hcen_pprof_exporter = {
    .name = "pprof", .binary = true, .write = write_pprof};

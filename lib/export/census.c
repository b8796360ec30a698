#include "lib/base/error.h"
#include "lib/export/export.h"

static hcen_status write_census(hcen_profile *profile,
                                const hcen_selection *selection, FILE *out,
                                hcen_error *error) {
  (void)profile, (void)selection, (void)out;
  return hcen_fail(error, HCEN_ERROR_ARGUMENT, "census is not implemented");
}

const hcen_exporter hcen_census_exporter = {
    .name = "census", .binary = true, .write = write_census};

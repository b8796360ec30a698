#include "lib/base/error.h"
#include "lib/export/export.h"

static hcen_status write_hp(hcen_profile *profile,
                            const hcen_selection *selection, FILE *out,
                            hcen_error *error) {
  (void)profile, (void)selection, (void)out;
  return hcen_fail(error, HCEN_ERROR_ARGUMENT, "hp is not implemented");
}

const hcen_exporter hcen_hp_exporter = {
    .name = "hp", .binary = false, .write = write_hp};
